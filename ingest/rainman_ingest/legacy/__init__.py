"""Picking up the memories that rainman-memory has stored."""
