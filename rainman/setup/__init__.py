"""Connecting Rainman to agent hosts, git and the shell, as a guest in their files."""
