"""Trino has no locks. Each run claims the schema with a view of its own, and keeps it fresh.

A run looks for others only after its own claim stands, so two can never both go ahead.
"""

import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from smelt.analysis.query import quoted
from smelt.diagnostics import Diagnostic
from smelt.dialects import DIALECTS
from smelt.engines.engine import EngineError
from smelt.engines.server import Link, locked_out
from smelt.engines.trino import TrinoSession
from smelt.project.targets import Target
from smelt.statements.sql import text

_LEASE_SECONDS = 60
"""A run that has not been heard from for this long is dead."""

_CLAIM = "_smelt_run_"


@contextmanager
def lease(target: Target) -> Iterator["_Lease"]:
    held, done = _Lease(target), threading.Event()
    keeper = threading.Thread(target=held.keep, args=[done], daemon=True)
    with closing(held.session):
        try:
            held.acquire()
            keeper.start()
            yield held
        finally:
            done.set()
            if keeper.ident:
                keeper.join()
            with suppress(EngineError):  # It lapses by itself.
                held.release(held.source)


class _Lease:
    def __init__(self, target: Target) -> None:
        self.source = _CLAIM + os.urandom(8).hex()
        self._schema = target.schema_.lower()
        self.session = TrinoSession(Link(target, DIALECTS["trino"](lambda _: None)), "smelt")
        self._renewed = 0.0

    def acquire(self) -> None:
        self.session.create_schema(self._schema)
        self.renew()
        claims = self.session.read(
            "SELECT table_name, view_definition, to_unixtime(now()) FROM information_schema.views "
            f"WHERE table_schema = {text(self._schema)} AND starts_with(table_name, '{_CLAIM}') "
            f"AND table_name <> '{self.source}'"
        )
        for run, definition, now in claims:
            if any(now - int(at) < _LEASE_SECONDS for at in re.findall(r"\d+", definition)):
                remedy = f"wait for it to end, or for {_LEASE_SECONDS} seconds if it has died"
                raise locked_out(self.session.link.target, remedy)
            self.release(run)

    def renew(self) -> None:
        """By the cluster's clock, as the machines' own may disagree."""
        began = time.time()
        [(now,)] = self.session.read("SELECT CAST(to_unixtime(now()) AS BIGINT)")
        self.session.send(f"CREATE OR REPLACE VIEW {self._view(self.source)} AS SELECT {now} seen")
        self._renewed = began

    def keep(self, done: threading.Event) -> None:
        """A lease that has lapsed stays so, as another run may have come and gone."""
        while not done.wait(_LEASE_SECONDS / 6) and self._holds():
            with suppress(EngineError):
                self.renew()

    def confirm(self) -> None:
        if not self._holds():
            message = "this run could not renew its lock in time"
            raise EngineError(Diagnostic("LockLost", message, remedy="run again"))

    def release(self, run: str) -> None:
        """Trino carries on with an abandoned write, which could land on top of the next run's."""
        running = (
            "SELECT query_id FROM system.runtime.queries "
            f"WHERE source = {text(run)} AND state NOT IN ('FINISHED', 'FAILED')"
        )
        for (query,) in self.session.read(running):
            self.session.send(f"CALL system.runtime.kill_query({text(query)}, 'its run ended')")
        self.session.send(f"DROP VIEW IF EXISTS {self._view(run)}")

    def _holds(self) -> bool:
        return time.time() - self._renewed < _LEASE_SECONDS * 0.75

    def _view(self, run: str) -> str:
        return f"{quoted(self._schema)}.{quoted(run)}"
