"""Spell one DAG as a smelt project, a dbt project or bare DuckDB scripts: {path: text}.

All three keep each model in the relation that smelt would choose, so one `load_sql` fills the
sources of any of them, and their tables can be compared.
"""

import json
from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path
from string import Template

from benchmarks.dag import ACCOUNTS, Dag, Model, Source

Files = dict[str, str]

DATABASE = "bench.duckdb"
FIRST_DAY = date(2026, 1, 1)
CLOCK = "timeseries: {event_time_column: day, partition_column: day, granularity: day}"
REPLACED_BY = {"partition": "day", "key": "account_id"}


def smelt_project(dag: Dag, target: Mapping[str, object] | None = None) -> Files:
    target = target or {"type": "duckdb", "database": DATABASE}
    config = f"name: bench\ntargets:\n  dev: {json.dumps(target)}\n"
    return {
        "smelt.yml": config,
        **{_path(source.name, ".yml"): _smelt_source(source) for source in dag.sources},
        **{path: text for model in dag.models for path, text in smelt_model(model).items()},
    }


def smelt_model(model: Model) -> Files:
    settings = {
        "view": "materialization: view",
        "table": "materialization: table",
        "partition": f"refresh: incremental\ngrain: partition\n{CLOCK}",
        "key": "refresh: incremental\ngrain: key",
    }
    sql = _select(model, lambda name: f"smelt.{name}")
    return {_path(model.name, ".sql"): f"---\n{settings[model.kind]}\n---\n{sql}"}


def dbt_project(dag: Dag, output: Mapping[str, object] | None = None) -> Files:
    """An incremental run takes its window from `--vars '{start: ..., end: ...}'`."""
    output = output or {"type": "duckdb", "path": DATABASE, "threads": 2}
    tables = [
        {
            "name": relation(source.name),
            "columns": [{"name": c, "data_type": kind} for c, (kind, _) in source.columns.items()],
        }
        for source in dag.sources
    ]
    yaml_files = {
        "dbt_project.yml": {"name": "bench", "profile": "bench"},
        "profiles.yml": {"bench": {"target": "dev", "outputs": {"dev": output}}},
        "models/sources.yml": {"sources": [{"name": "app", "schema": "main", "tables": tables}]},
    }
    return {
        **{path: json.dumps(value, indent=2) for path, value in yaml_files.items()},
        **{path: text for model in dag.models for path, text in dbt_model(model).items()},
    }


def dbt_model(model: Model) -> Files:
    def ref(name: str) -> str:
        call = "source('app', " if name.startswith("sources.") else "ref("
        return f"{{{{ {call}'{relation(name)}') }}}}"

    settings, sql = f"materialized='{model.kind}'", _select(model, ref)
    if column := REPLACED_BY.get(model.kind):
        settings = "materialized='incremental', incremental_strategy='delete+insert', "
        settings += f"unique_key='{column}'"
        changed = _changed_rows(model, ref, "{{ var('start') }}", "{{ var('end') }}")
        sql = f"{{% if is_incremental() %}}\n{changed}\n{{% else %}}\n{sql}{{% endif %}}\n"
    layer = model.name.partition(".")[0]
    return {f"models/{layer}/{relation(model.name)}.sql": f"{{{{ config({settings}) }}}}\n{sql}"}


def duckdb_scripts(dag: Dag, start: date, end: date) -> Files:
    """The least any tool must execute: to build everything, and to process `start..end`."""
    build, update = [], []
    for model in dag.models:
        table = relation(model.name)
        kind = "VIEW" if model.kind == "view" else "TABLE"
        build.append(f"CREATE OR REPLACE {kind} {table} AS\n{_select(model, relation)};\n")
        if model.kind == "table":
            update.append(build[-1])
        elif column := REPLACED_BY.get(model.kind):
            changed = _changed_rows(model, relation, str(start), str(end))
            stale = _in_window(str(start), str(end))
            if model.kind == "key":
                stale = _touched(relation(model.inputs["main"]), column, stale)
            update.append(f"DELETE FROM {table} WHERE {stale};\nINSERT INTO {table}\n{changed};\n")
    return {"build.sql": "\n".join(build), "update.sql": "\n".join(update)}


def load_sql(dag: Dag, start: date, end: date, rows_a_day: int) -> str:
    """Create the sources if need be, and append each feed's rows for `start..end`."""
    first, last = ((day - FIRST_DAY).days * rows_a_day for day in (start, end))
    day = f"DATE '{FIRST_DAY}' + (n // {rows_a_day})::INTEGER"
    statements = []
    for source in dag.sources:
        table = relation(source.name)
        values = ", ".join(f"({sql})::{kind} AS {c}" for c, (kind, sql) in source.columns.items())
        if source.clocked:
            rows = f"SELECT {values} FROM (SELECT n, {day} AS day FROM range({first}, {last}) t(n))"
            statements.append(f"CREATE TABLE IF NOT EXISTS {table} AS {rows} LIMIT 0;")
            statements.append(f"INSERT INTO {table} {rows};")
        else:
            rows = f"SELECT {values} FROM range({3 * ACCOUNTS}) t(n)"
            statements.append(f"CREATE TABLE IF NOT EXISTS {table} AS {rows};")
    return "\n".join(statements)


def write(root: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


def relation(name: str) -> str:
    return name.replace(".", "_")


def _path(name: str, suffix: str) -> str:
    return f"models/{name.replace('.', '/')}{suffix}"


def _smelt_source(source: Source) -> str:
    lines = [
        "columns:",
        *(f"  - {{name: {c}, type: {t}, nullable: false}}" for c, (t, _) in source.columns.items()),
        f"unique_key: [{', '.join(source.key)}]",
        f"mutation_profile: {'append_only' if source.clocked else 'mutable_snapshot'}",
        *([CLOCK] if source.clocked else []),
    ]
    return "\n".join(lines) + "\n"


def _select(model: Model, ref: Callable[[str], str], **overrides: str) -> str:
    inputs = {role: ref(name) for role, name in model.inputs.items()}
    return Template(model.sql).substitute(inputs | overrides)


def _changed_rows(model: Model, ref: Callable[[str], str], start: str, end: str) -> str:
    """The rows that a window replaces, with the filters that smelt derives written out."""
    main = ref(model.inputs["main"])
    if model.kind == "key":
        touched = _touched(main, REPLACED_BY["key"], _in_window(start, end))
        return _select(model, ref, main=f"(SELECT * FROM {main} WHERE {touched}) AS main")
    reach = _in_window(start, end, model.lookback_days)
    sql = _select(model, ref, main=f"(SELECT * FROM {main} WHERE {reach}) AS main")
    return f"SELECT * FROM (\n{sql}) AS changed WHERE {_in_window(start, end)}"


def _in_window(start: str, end: str, lookback_days: int = 0) -> str:
    return f"day >= DATE '{start}' - {lookback_days} AND day < DATE '{end}'"


def _touched(table: str, column: str, window: str) -> str:
    return f"{column} IN (SELECT {column} FROM {table} WHERE {window})"
