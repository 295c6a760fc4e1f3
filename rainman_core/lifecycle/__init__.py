"""Keeping a store small and true. Automatic steps reorder, archive or propose; they never erase.

Functions that take `by` are explicit acts, by the "user" or by an "agent".
"""
