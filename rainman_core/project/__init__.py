"""One project's identity, settings and private state."""
