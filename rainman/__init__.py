"""Rainman: a memory for coding agents."""
