"""Two versions of a project, turned into changes, stories and causes."""
