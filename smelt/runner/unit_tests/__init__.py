"""Run a unit test in an empty database, which is in memory and can reach nothing outside."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import duckdb

from smelt.analysis.sandbox import sandbox
from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.unit_tests import UnitTest
from smelt.runner.unit_tests.comparison import Mismatch, compare
from smelt.runner.unit_tests.mocks import create_mock
from smelt.runner.unit_tests.staging import Stage, stage
from smelt.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Verdict:
    name: str
    location: Location
    seconds: float
    errors: tuple[Diagnostic, ...] = ()
    """It could not be run."""
    mismatch: Mismatch | None = None
    invented: tuple[str, ...] = ()
    """The columns that the mocks leave out and the SQL names, which got random values."""
    statements: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.errors and self.mismatch is None


def run_unit_test(workspace: Workspace, name: str, seed: int) -> Verdict:
    started, location = time.perf_counter(), workspace.project.entries[name].location
    try:
        test = workspace.project.unit_test(name)
        staged = stage(workspace, test)
        mismatch = _try_cases(test, staged, random.Random(f"{seed} {name}"))
    except SmeltError as error:
        return Verdict(name, location, time.perf_counter() - started, error.diagnostics)
    statements = (*(creation.sql for creation in staged.creations), staged.query)
    seconds = time.perf_counter() - started
    return Verdict(name, test.location, seconds, (), mismatch, staged.invented, statements)


def _try_cases(test: UnitTest, staged: Stage, rng: random.Random) -> Mismatch | None:
    with _empty_database() as database:
        for _ in range(test.cases if staged.invented else 1):
            for table in staged.inputs:
                with _blaming(table.location, f"the rows of {table.name} cannot be loaded"):
                    create_mock(database, table, rng)
            for creation in staged.creations:
                with _blaming(creation.location, f"{creation.name} failed"):
                    database.execute(creation.sql)
            with _blaming(test.sql_start, "the test's query failed"):
                if mismatch := compare(database, staged.query, test):
                    return mismatch
    return None


@contextmanager
def _empty_database() -> Iterator[duckdb.DuckDBPyConnection]:
    """Opening one takes longer than most tests, so they share it, and none commits."""
    with _shared().cursor() as database:
        database.begin()
        yield database


_shared = cache(sandbox)


@contextmanager
def _blaming(location: Location, what: str) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        message = f"{what}: {str(error).splitlines()[0]}"
        raise SmeltError(Diagnostic("TestFailedToRun", message, location)) from None
