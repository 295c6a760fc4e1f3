"""`rainman demo`: a made-up session, replayed through the real hooks."""
