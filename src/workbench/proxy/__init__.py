"""One MCP server in front of the workspace's servers."""
