"""All that is particular to one coding agent."""
