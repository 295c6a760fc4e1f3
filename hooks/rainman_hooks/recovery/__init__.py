"""The recovery brief: what a compaction's summary drops."""
