"""One version of a project, analysed as far as a question needs."""
