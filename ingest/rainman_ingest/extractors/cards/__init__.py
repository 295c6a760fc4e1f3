"""Experience cards: a problem, what did not work, and what did."""
