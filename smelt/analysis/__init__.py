"""SQL and the facts of its inputs, turned into facts of its output."""
