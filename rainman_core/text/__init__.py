"""Words: search terms, word lists, sentiment and safe quoting."""
