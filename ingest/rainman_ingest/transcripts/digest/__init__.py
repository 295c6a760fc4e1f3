"""What the recovery brief needs of a session, kept up to date event by event."""
