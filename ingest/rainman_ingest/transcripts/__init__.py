"""Claude Code sessions as typed events, and learning from them."""
