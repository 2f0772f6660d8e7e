"""DuckDB SQL in, another engine's out: with the same meaning, or not at all. Pure.

sqlglot parses, DuckDB types each expression, and only what is known to agree is printed.

values       an expression with its type, and what each engine calls a type
casts        conversions, written and implied
rules        functions and operators, matched against rules.yml
scopes       which column a name means
expressions  the forms that no rule can spell, such as CASE and windows
sources      FROM
queries      SELECT and set operations
scripts      smelt's own statements, with one subclass for each engine
"""

from smelt.dialects.postgres import PostgresDialect
from smelt.dialects.scripts import Dialect, Statement
from smelt.dialects.trino import TrinoDialect
from smelt.dialects.values import Table, Tables, Unsupported

__all__ = ["DIALECTS", "Dialect", "Statement", "Table", "Tables", "Unsupported"]

DIALECTS: dict[str, type[Dialect]] = {"postgres": PostgresDialect, "trino": TrinoDialect}
