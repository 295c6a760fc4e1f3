"""What rainman-memory, the tool that Rainman replaces, has left on this machine."""
