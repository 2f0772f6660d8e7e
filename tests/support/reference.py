"""Evaluate a project with DuckDB alone: the answer that smelt is held to.

This shares no code with smelt, so that one mistake cannot appear on both sides of a comparison.
"""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

import duckdb
import yaml

SCHEMA = "expected"
ADDRESS = re.compile(r"\bsmelt\.(\w+(?:\.\w+)*)")
FRONTMATTER = re.compile(r"\A---\n.*?^---\n", re.S | re.M)
SECTION = re.compile(r"^--- name: (\w+) ---\n.*?^---\n", re.S | re.M)


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    nullable: bool


@dataclass(frozen=True)
class Source:
    name: str
    table: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    partition_column: str | None


def read_sources(project):
    declarations = (
        (name, yaml.load(_text(path), yaml.CSafeLoader))
        for name, path in _files(project, ".yml")
        if not path.with_suffix(".csv").exists()
    )
    return tuple(_source(name, keys) for name, keys in declarations if "columns" in keys)


def create_source(db, source, rows=()):
    """Create or replace the source's table, where smelt will look for it."""
    columns = ", ".join(f'"{column.name}" {column.type}' for column in source.columns)
    db.execute(f"CREATE SCHEMA IF NOT EXISTS {source.table.rpartition('.')[0]}")
    db.execute(f"CREATE OR REPLACE TABLE {source.table} ({columns})")
    insert(db, source, rows)


def insert(db, source, rows):
    # Literals, because binding this many parameters is far slower.
    tuples = [", ".join(_literal(row[column.name]) for column in source.columns) for row in rows]
    if tuples:
        db.execute(f"INSERT INTO {source.table} VALUES ({'), ('.join(tuples)})")


def create_models(db, project):
    """Make each seed and model a view in `SCHEMA`. Returns the error of each that does not bind."""
    tables = {source.name: source.table for source in read_sources(project)}
    pending = {
        name: ADDRESS.sub(lambda match: tables.get(match[1]) or expected(match[1]), sql)
        for name, sql in _queries(project)
    }
    db.execute(f"DROP SCHEMA IF EXISTS {SCHEMA} CASCADE; CREATE SCHEMA {SCHEMA}")
    # Retrying until nothing more binds finds the dependency order without parsing any SQL.
    while True:
        errors = {}
        for name, sql in pending.items():
            try:
                db.execute(f"CREATE VIEW {expected(name)} AS {sql}")
            except duckdb.Error as error:
                errors[name] = str(error)
        if len(errors) in (0, len(pending)):
            return errors
        pending = {name: pending[name] for name in errors}


def expected(model):
    """The view that `create_models` made for a model."""
    return f"{SCHEMA}.{model.replace('.', '_')}"


def rows_of(db, relation, columns=("*",)):
    """A relation's rows as a multiset, with fractions rounded past the noise of summing order."""
    rows = db.execute(f"SELECT {', '.join(columns)} FROM {relation}").fetchall()
    return Counter(tuple(_comparable(value) for value in row) for row in rows)


def _files(project, suffix):
    prefixes = yaml.load(_text(project / "smelt.yml"), yaml.CSafeLoader).get("paths", ["models"])
    for folder in dict.fromkeys([*prefixes, "seeds"]):
        base = project / folder if folder in prefixes else project
        for path in sorted((project / folder).rglob(f"*{suffix}")):
            yield ".".join(path.relative_to(base).with_suffix("").parts), path


def _text(path):
    return path.read_text(encoding="utf-8-sig")


def _source(name, keys):
    key = keys.get("unique_key", ())
    return Source(
        name,
        table=keys.get("name", f"main.{name.replace('.', '_')}"),
        columns=tuple(
            Column(column["name"], column["type"].upper(), column.get("nullable", True))
            for column in keys["columns"]
        ),
        key=(key,) if isinstance(key, str) else tuple(key),
        partition_column=keys.get("timeseries", {}).get("partition_column"),
    )


def _queries(project):
    for name, path in _files(project, ".csv"):
        yield name, f"FROM read_csv({_literal(path)}, header = true)"
    for name, path in _files(project, ".sql"):
        whole, *sections = SECTION.split(_text(path))
        if not sections:
            yield name, FRONTMATTER.sub("", whole)
        for section, sql in zip(sections[::2], sections[1::2], strict=True):
            yield ".".join([*name.split(".")[:-1], section]), sql


def _literal(value):
    return "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"


def _comparable(value):
    if isinstance(value, float | Decimal):
        return round(float(value), 6)
    return repr(value) if isinstance(value, list | dict) else value
