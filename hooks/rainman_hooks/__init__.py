"""What Rainman does at each Claude Code event. Internal."""

# For replays, which must not race their own learners: hooks do the worker's job, with no deadline.
FOREGROUND_VARIABLE = "RAINMAN_FOREGROUND"
NO_DEADLINE = float("inf")
