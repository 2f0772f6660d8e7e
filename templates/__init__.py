"""Jinja templates, installed as `smelt.templates`."""
