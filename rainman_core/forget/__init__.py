"""Erasing a memory, and every quotation of it."""
