"""Claude Code's transcripts, payloads and folders."""
