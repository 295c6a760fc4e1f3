"""The engine: memories, stores, search and redaction. Internal; `rainman` is the public API."""

__version__ = "0.1.0"
