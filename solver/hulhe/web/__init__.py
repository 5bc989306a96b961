"""Pages: the exploitability report."""
