"""`rainman graph`: a local page that shows the memory, and lets its user correct it."""
