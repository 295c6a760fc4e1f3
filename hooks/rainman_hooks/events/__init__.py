"""One module for each event, with a `handle(call)`."""
