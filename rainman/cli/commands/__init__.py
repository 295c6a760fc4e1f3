"""One module for each command, which parses, calls the engine and formats."""
