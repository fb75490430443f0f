"""Records and errors. No I/O, and no mcp, IPython or plotly."""
