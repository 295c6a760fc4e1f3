"""One small extractor for each kind of thing that a session teaches."""
