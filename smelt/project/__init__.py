"""A directory or a git commit, read into declarations."""
