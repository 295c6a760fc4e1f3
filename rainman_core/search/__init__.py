"""Recall: candidates from the indexes, then relevance, then ACT-R."""
