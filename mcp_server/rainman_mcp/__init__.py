"""The MCP server. Internal; its tools are the public surface."""
