"""Helpers that tests share: scratch repositories, random rows, and DuckDB as the reference."""
