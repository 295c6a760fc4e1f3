"""Learning from sessions: reading, screening, and keeping what the extractors find."""
