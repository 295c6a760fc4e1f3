"""What the agent's commands teach: what works, what keeps failing, and what fixed an error."""
