"""Learning from the repository itself: its history, source files and documents."""
