"""The language server. It shows what the command line prints, and decides nothing."""
