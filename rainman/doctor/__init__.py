"""`rainman doctor`: each part is proved by running it, and each failure names its remedy."""
