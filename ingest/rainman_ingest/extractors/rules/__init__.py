"""Learning what the user wants to hold in later sessions."""
