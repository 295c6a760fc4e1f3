"""What the agent is told unasked, and how it is worded."""
