"""The JSON layers, and the disposable index of each."""
