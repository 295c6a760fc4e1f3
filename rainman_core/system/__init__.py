"""Files, folders, locks, errors and processes: what any program needs."""
