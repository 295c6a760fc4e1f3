"""Turns sources (transcripts, git, files, docs) into memories. Internal."""
