"""The DuckDB that a review uses. It imports nothing else, so a new process can start on it fast."""

import duckdb

SESSION = "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL lambda_syntax = 'ENABLE_SINGLE_ARROW'"
"""What any DuckDB that evaluates a model must have set."""


def sandbox() -> duckdb.DuckDBPyConnection:
    """An in-memory database in which a stranger's SQL can touch nothing."""
    connection = duckdb.connect(
        config={
            "enable_external_access": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "threads": 1,
            "memory_limit": "512MB",
            "temp_directory": "",
        }
    )
    connection.execute(f"{SESSION}; PRAGMA disable_optimizer; SET lock_configuration = true")
    return connection
