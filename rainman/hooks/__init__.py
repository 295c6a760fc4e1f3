"""`python -m rainman.hooks`: any hook, chosen by the payload on stdin."""
