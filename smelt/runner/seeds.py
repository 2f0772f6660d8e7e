"""Loading a seed into its table."""

import csv
import hashlib
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import duckdb

from smelt.analysis.query import quoted
from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.engines import EngineError
from smelt.project.entries import Kind
from smelt.project.seeds import Seed
from smelt.runner.deployment import Deployment
from smelt.runner.inventory import Inventory
from smelt.runner.results import Loaded, Node, Outcome, Result
from smelt.statements import sql


def load_seed(deployment: Deployment, inventory: Inventory, name: str, *, force: bool) -> Result:
    """Unless forced, neither an unchanged seed nor someone else's table is replaced."""
    seed, node = deployment.project.seed(name), Node(Kind.SEED, name)
    table, mark = deployment.compiler.table(name), _mark(deployment, name)
    stored, session = inventory.stored(name), inventory.engine.session()
    if seed.materialization == "ephemeral":
        return Result(node, Outcome.SKIPPED, note="ephemeral, so its readers hold its rows")
    if stored and not force:
        if stored.comment == mark:
            return Result(node, Outcome.SUCCESS, Loaded(None))
        if not (stored.comment or "").startswith("smelt"):
            message = f"smelt did not create the {stored.kind} {table}"
            remedy = f"rename the seed, or replace it: smelt seed --select {name} --full-refresh"
            raise SmeltError(Diagnostic("ForeignTable", message, Location(seed.path), remedy))
    with tempfile.TemporaryDirectory(prefix="smelt-seed-") as folder:
        cells = _staged(seed, Path(folder) / "seed.csv")
        columns = (
            f"CAST(c{index} AS {column.type}) AS {quoted(column.name)}"
            for index, column in enumerate(seed.columns)
        )
        try:
            with session.transaction():
                if stored and stored.kind != "table":
                    session.execute(f"DROP {stored.kind.upper()} {table}")
                select = f"SELECT {', '.join(columns)} FROM {cells}"
                row_count = session.load(deployment.compiler.relation(name), select, mark)
        except EngineError as error:
            raise SmeltError(*(list(_misfits(seed, cells)) or error.diagnostics)) from None
    return Result(node, Outcome.SUCCESS, Loaded(row_count))


def stale_seeds(
    deployment: Deployment, names: Iterable[str], inventory: Inventory
) -> Iterator[Diagnostic]:
    for name in names:
        stored = inventory.stored(name)
        is_table = deployment.materialization(name) == "table"
        if is_table and stored and stored.comment != _mark(deployment, name):
            message = f"the table of {name} was not loaded from this version of the file"
            at = deployment.project.entries[name].location
            yield Diagnostic("StaleSeed", message, at, "run `smelt seed` first", "warning")


def _mark(deployment: Deployment, name: str) -> str:
    text = deployment.project.entries[name].text
    return f"smelt seed {hashlib.sha256(text.encode()).hexdigest()[:16]}"


def _staged(seed: Seed, path: Path) -> str:
    """The cells as text, with their line, from a copy in one dialect so that nothing is guessed."""
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = zip(seed.file.rows(), seed.rows(), strict=True)
        writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
        writer.writerows((line, *cells) for (line, _), cells in rows)
    columns = "".join(f", c{index}: 'VARCHAR'" for index in range(len(seed.columns)))
    return (
        f"read_csv({sql.text(str(path))}, auto_detect = false, header = false, parallel = false, "
        f"quote = '\"', escape = '\"', new_line = '\\n', "
        f"max_line_size = {path.stat().st_size + 1024}, columns = {{line: 'BIGINT'{columns}}})"
    )


def _misfits(seed: Seed, cells: str) -> Iterator[Diagnostic]:
    """The first bad value of each column whose type only DuckDB can judge."""
    for index, column in enumerate(seed.columns):
        misfit = f"c{index} IS NOT NULL AND TRY_CAST(c{index} AS {column.type}) IS NULL"
        query = f"SELECT line, c{index} FROM {cells} WHERE {misfit} ORDER BY line LIMIT 1"
        for line, value in duckdb.connect().execute(query).fetchall():
            message = f'"{value[:80]}" in {column.name} does not fit {column.type}'
            remedy = "correct it, or declare another type"
            yield Diagnostic("MalformedSeed", message, Location(seed.path, line), remedy)
