"""One model's part in a run: what it may look at, and the one way in which it writes."""

from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace

from smelt.analysis.binding import READS_A_FILE
from smelt.diagnostics import Diagnostic, SmeltError
from smelt.planning.evolution import (
    Evolution,
    Redefined,
    Signature,
    evolve,
    signature_of,
)
from smelt.planning.profile import Profile
from smelt.planning.window import Window, show_instant
from smelt.project.names import relation_name, state_table_name
from smelt.runner import guards
from smelt.runner.changes import Change, Surveyor
from smelt.runner.coverage import coverage_after
from smelt.runner.inventory import text_digest
from smelt.runner.isolation import doubting, unsteady_sources
from smelt.runner.probes import is_due, run_probes
from smelt.runner.records import Entry, Mark, Seen
from smelt.runner.redefinitions import redefined_since
from smelt.runner.request import Request
from smelt.runner.results import Built
from smelt.runner.work import Action
from smelt.statements.ranges import Ranges, is_open, union
from smelt.statements.regions import Region
from smelt.statements.techniques import Techniques

_ROW_WRITERS = ("CREATE OR REPLACE TABLE", "INSERT INTO", "MERGE INTO", "UPDATE")


class ModelRun:
    def __init__(self, surveyor: Surveyor, request: Request, profile: Profile) -> None:
        self.surveyor = surveyor
        self.inventory = surveyor.inventory
        self.compiler = self.inventory.compiler
        self.ledger = self.inventory.ledger
        self.request = request
        self.profile = profile
        self.techniques = Techniques(self.compiler, profile)
        self.session = self.inventory.engine.session()
        self.stored = self.inventory.stored(profile.name)
        self.mark = Mark.of(self.stored)
        self.entry = self.inventory.entry(profile.name)
        self.text = text_digest(self.compiler, profile)
        cadence = self.compiler.workspace.project.config.probes
        self.probing = is_due(cadence, self.entry.runs if self.entry else 0)
        self.built = Built("up to date", False, 0, self.text, warnings=profile.warnings)
        self._unsteady = unsteady_sources(profile)
        self._in_snapshot = False
        self._window: Window | None = None

    @contextmanager
    def isolated(self) -> Iterator[None]:
        """From others' changes to the sources, as far as the engine allows."""
        if not self._unsteady:
            yield
            return
        self.surveyor = replace(self.surveyor, ask=self.session.rows)
        self._in_snapshot = self.profile.environment.capabilities.transactions
        if self.profile.model.settings.materialization not in ("view", "ephemeral"):
            self.ledger.prepare(self.session)
        with self.session.snapshot(self.compiler.relation(read.name) for read in self._unsteady):
            yield

    @property
    def reads_files(self) -> bool:
        """Nothing tells when a file has changed, so such a model is never up to date."""
        compiler, name = self.compiler, self.profile.name
        return any(
            compiler.workspace[n].gap == READS_A_FILE for n in (name, *compiler.inlined(name))
        )

    def evolution(self, entry: Entry) -> Evolution:
        evolution, redefined = Evolution("keep"), self._redefined(entry)
        if entry.text != self.text or redefined:
            query = self.compiler.workspace.query(self.profile.name)
            evolution = evolve(entry.signature, self.profile, query, redefined)
        if evolution.action != "rebuild" and (why := self._misfit(evolution)):
            return Evolution("rebuild", why, None)
        return evolution

    def _misfit(self, evolution: Evolution) -> str:
        """Why what is stored cannot take the writes that its record says it can."""
        if self.profile.folds and not self._has_state:
            return "its fold state is gone"
        types = self.stored.columns if self.stored else {}
        for column in self.profile.facts.columns:
            is_retyped = types.get(column.name, column.type) != column.type
            if is_retyped and column.name in evolution.added:
                return f"the type of {column.name} changed"
        return ""

    @property
    def _has_state(self) -> bool:
        return self.inventory.has_table(state_table_name(self.profile.name))

    def _redefined(self, entry: Entry) -> Redefined:
        read = (name for name in self.profile.inputs if name in entry.inputs)
        found = (redefined_since(self.inventory, name, entry.inputs[name]) for name in read)
        return {name: changed for one in found for name, changed in one.items()}

    def _signature(self, entry: Entry) -> Signature:
        """A definition rests on its inputs' keys, which hold only once those inputs are rebuilt."""
        signature = signature_of(self.profile)
        if entry.runs and entry.text == self.text and not self._redefined(entry):
            is_sure = signature.rows == entry.signature.rows
        else:
            is_sure = self._inputs_are_current()
        return signature if is_sure else signature._replace(rows="")

    def _inputs_are_current(self) -> bool:
        compiler, entry_of = self.compiler, self.inventory.entry
        return all(
            upstream.text == text_digest(compiler, compiler.profile(name))
            for name, read in self.profile.inputs.items()
            if read.kind == "model" and name != self.profile.name and (upstream := entry_of(name))
        )

    def changes(self, entry: Entry, window: Window | None) -> list[Change]:
        self._window = window
        return [
            self.surveyor.change_in(
                self.profile, read, entry.inputs.get(name, Seen()), window, probing=self.probing
            )
            for name, read in self.profile.inputs.items()
            if name != self.profile.name
        ]

    def recorded(self, entry: Entry, changes: Sequence[Change], window: Window | None) -> Entry:
        """The entry once these changes are applied under the present definition."""
        now, entry_of = self.request.instant, self.inventory.entry
        return replace(
            entry,
            text=self.text,
            signature=self._signature(entry),
            inputs={change.read.name: change.seen for change in changes},
            coverage=entry.coverage | coverage_after(changes, window, now, entry_of),
            windowed=window is not None,
        )

    def probe(self, regions: list[Region], keys_relied_on: Set[str] = frozenset()) -> None:
        due = regions if self.probing else []
        ask = self.surveyor.ask
        self.built.probes = run_probes(self.compiler, self.profile, due, ask, keys_relied_on)

    def clearing(self, kind: str, entry: Entry | None) -> list[str]:
        """The statements that make way for a new table or view, keeping what that would lose."""
        compiler, stored, statements = self.compiler, self.stored, []
        if stored and stored.kind == "table" and self.mark:
            loss = guards.lost_by_rebuild(self.profile, entry, self.request.instant)
            statements += self.licensed(loss)
        if stored and stored.kind != kind:
            statements.append(f"DROP {stored.kind.upper()} {self.techniques.table}")
        if self._has_state:
            statements.append(f"DROP TABLE {compiler.beside(state_table_name(self.profile.name))}")
        return statements

    def licensed(self, loss: Diagnostic | None) -> list[str]:
        """Stop, or with the user's licence, keep a copy of the table first."""
        request = self.request
        if loss is None:
            return []
        if not request.allow_full_refresh:
            raise SmeltError(loss)
        copy = f"{relation_name(self.profile.name)}_before_{request.now:%Y%m%d_%H%M%S}"
        warning = replace(loss, remedy=f"the old rows are kept in {copy}", severity="warning")
        if loss.code == "SourceRetentionExceeded":
            warning = replace(warning, code="SourceRetentionDowngraded")
        self.built.warnings += (warning,)
        table = self.compiler.beside(copy)
        return [f"CREATE TABLE {table} AS SELECT * FROM {self.techniques.table}"]

    def describe(self, strategy: str, note: str = "", ranges: Ranges | None = None) -> None:
        self.built.strategy, self.built.note = strategy, note
        if ranges and not is_open(ranges.start) and not is_open(ranges.end):
            integers = any(read.integer_axis for read in self.profile.inputs.values())
            start, end = (show_instant(at, integers) for at in (ranges.start, ranges.end))
            self.built.time_range = start, end

    def execute(self, statements: Sequence[str]) -> bool:
        """Inside a transaction. Says whether the model's own table or view changed."""
        changed = False
        for statement, count in zip(statements, self.session.script(statements), strict=True):
            verb, own, _ = f"{statement} ".partition(f" {self.techniques.table} ")
            if own and verb in _ROW_WRITERS:
                self.built.row_count += count
            if own and verb in (*_ROW_WRITERS, "DELETE FROM"):
                changed |= count > 0
            changed |= bool(own) and verb.startswith(("CREATE OR", "ALTER", "DROP", "REFRESH"))
        self.built.wrote |= changed
        return changed

    def commit(
        self, entry: Entry, opening: Sequence[str] = (), actions: Iterable[Action] = ()
    ) -> Entry:
        """The data and the record of it, in one transaction."""
        ledger, name = self.ledger, self.profile.name
        mark = Mark(entry.table, self.text)
        marking = mark.on(self.techniques.kind.upper(), self.techniques.table)
        creation = f"CREATE OR REPLACE {self.techniques.kind.upper()} {self.techniques.table} "
        creates = any(statement.startswith(creation) for statement in opening)
        ledger.prepare(self.session)
        if not self.profile.environment.capabilities.transactions:
            actions = list(actions)
            is_same_table = bool(self.mark and self.mark.table == mark.table)
            self._foretell(actions, replaces=creates and is_same_table)
        with self.session.transaction():
            self.execute([*opening, *[marking] * creates])
            for action in actions:
                if self.execute(action.statements):
                    entry = entry.wrote(action.writes, action.columns)
            if not creates and mark != self.mark:
                self.session.execute(marking)
            if self.built.wrote and not self._in_snapshot:
                entry = self._doubting_what_moved(entry)
            ledger.write(self.session, name, entry)
        self.mark, self._in_snapshot = mark, False
        ledger.committed(name, entry)
        return entry

    def _foretell(self, actions: Sequence[Action], *, replaces: bool) -> None:
        """Where the record follows the data, leave one that is safe if the run dies between."""
        ledger, name = self.ledger, self.profile.name
        old, ranges = self.inventory.entry(name), union(action.writes for action in actions)
        if old and replaces:
            ledger.write(self.session, name, old, until_marked=self.text)
        elif old and ranges:
            unfinished = replace(old, pending=old.pending | ranges).wrote(ranges)
            ledger.write(self.session, name, unfinished)

    def _doubting_what_moved(self, entry: Entry) -> Entry:
        inputs, surveyor = dict(entry.inputs), self.surveyor
        for read in self._unsteady:
            if seen := inputs.get(read.name):
                again = surveyor.change_in(self.profile, read, seen, self._window, probing=True)
                inputs[read.name] = doubting(seen, again.seen)
        return replace(entry, inputs=inputs)
