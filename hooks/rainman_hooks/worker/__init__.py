"""The process that a hook leaves behind, and its jobs."""
