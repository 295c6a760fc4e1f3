"""The session so far, kept up to date event by event. It never reads the store."""
