"""Bringing a warehouse up to date with a project."""
