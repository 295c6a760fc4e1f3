"""What Rainman does at each Claude Code event. Internal."""
