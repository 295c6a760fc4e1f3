"""Recall by meaning, with a small local model. Hooks never import this package."""
