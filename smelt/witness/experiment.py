"""Both versions of one model, compiled as a run compiles them, over the same source tables."""

from collections.abc import Iterator, Sequence

from smelt.analysis.query import Query, quoted
from smelt.diff.report import Table
from smelt.planning.profile import Probe, Profile
from smelt.project.entries import Kind
from smelt.project.graph import reach
from smelt.project.names import short_name
from smelt.project.seeds import Seed
from smelt.project.sources import Source
from smelt.statements import sql
from smelt.statements.compiler import Compiler
from smelt.statements.probes import probe_query
from smelt.statements.regions import WHOLE
from smelt.witness.chamber import Chamber, Row
from smelt.witness.inputs import Rows
from smelt.workspace.order import depths
from smelt.workspace.workspace import Workspace

# These tell of the machine, and a witness is published.
_INQUISITIVE = {"current_setting", "getenv", "getvariable"}
_UNQUERIED = ("SourceMutationProfileViolated", "SourceUniqueKeyViolated")


class Unfit(Exception):
    """The model cannot be run from sources alone."""


class Experiment:
    def __init__(self, chamber: Chamber, old: Workspace, new: Workspace, model: str) -> None:
        self._chamber = chamber
        self._model = model
        self._old, self._new = _Version(old, model, "old"), _Version(new, model, "new")
        # A source that both have is as the working tree declares it.
        self.sources = dict(sorted((self._old.sources | self._new.sources).items()))
        self.seeds = self._old.seeds + self._new.seeds
        self.queries = [*self._old.queries, *self._new.queries]
        self._loaded: dict[str, str] = {}
        self._probes = list(self._probe_queries())
        self._chamber.rows(";\n".join(self._set_up()))

    def results(
        self, rows: Rows, old_columns: Sequence[str], new_columns: Sequence[str]
    ) -> tuple[list[Row], list[Row]]:
        """Raises Refused."""
        self._load(rows)
        before, after = (
            self._chamber.rows(_as_text(version.table(self._model), columns))
            for version, columns in ((self._old, old_columns), (self._new, new_columns))
        )
        return before, after

    def honours_probes(self) -> bool:
        """Whether a run would accept the rows last used, as far as they were declared before."""
        return not any(self._chamber.rows(f"SELECT '' FROM ({query})") for query in self._probes)

    def inputs(self) -> Iterator[Table]:
        """The rows last used."""
        for name, source in self.sources.items():
            columns = tuple(column.name for column in source.columns)
            rows = self._chamber.rows(_as_text(_source_table(name), columns))
            yield Table(short_name(name), columns, tuple(rows))

    def _set_up(self) -> Iterator[str]:
        for schema in ("old", "new", "sources"):
            yield f"DROP SCHEMA IF EXISTS {quoted(schema)} CASCADE; CREATE SCHEMA {quoted(schema)}"
        for name, source in self.sources.items():
            earlier = self._old.sources.get(name, source).columns
            columns = {c.name.lower(): f"{quoted(c.name)} {c.type}" for c in earlier}
            for column in source.columns:
                required = "" if column.nullable else " NOT NULL"
                columns[column.name.lower()] = f"{quoted(column.name)} {column.type}{required}"
            yield f"CREATE TABLE {_source_table(name)} ({', '.join(columns.values())})"
        yield from self._old.definitions()
        yield from self._new.definitions()
        yield "SELECT ''"

    def _load(self, rows: Rows) -> None:
        statements = {}
        for name, source in self.sources.items():
            table, names = _source_table(name), [column.name for column in source.columns]
            values = [
                ", ".join("NULL" if (cell := record[c]) is None else sql.text(cell) for c in names)
                for other, record in rows
                if other == name
            ]
            insert = f"INSERT INTO {table} ({sql.names(names)}) VALUES ({'), ('.join(values)});"
            statements[name] = f"DELETE FROM {table}; {insert if values else ''}"
        fresh = [text for name, text in statements.items() if self._loaded.get(name) != text]
        self._loaded = {}  # Until it has worked.
        self._chamber.rows(f"{''.join(fresh)} SELECT ''")
        self._loaded = statements

    def _probe_queries(self) -> Iterator[str]:
        """What both versions declare is put to the baseline, since the edit may break it."""
        earlier = {(profile.name, probe): profile for profile, probe in self._old.probes()}
        for profile, probe in self._new.probes():
            before = earlier.get((profile.name, probe))
            if before:
                same = next(one for one in before.probes if one == probe)
                query = probe_query(self._old, before, same, WHOLE)
            else:
                is_own = profile.name == self._model and not probe.input
                query = None if is_own else probe_query(self._new, profile, probe, WHOLE)
            yield from filter(None, [query])


class _Version(Compiler):
    """A model and all above it. Its tables are views here."""

    def __init__(self, workspace: Workspace, model: str, schema: str) -> None:
        super().__init__(workspace, "", schema)
        project = workspace.project
        above = {model} | reach([model], project.graph.references)
        depth = depths(above, project.graph.references)
        self.sources: dict[str, Source] = {}
        self.seeds: list[Seed] = []
        self._profiles: list[Profile] = []
        for name in sorted(above & project.entries.keys(), key=lambda name: (depth[name], name)):
            kind, derived = project.entries[name].kind, workspace[name]
            if kind is Kind.SOURCE:
                self.sources[name] = project.source(name)
            elif kind is Kind.SEED:
                self.seeds.append(project.seed(name))
            elif kind is Kind.MODEL:
                if not derived.profile or derived.gap or derived.profile.reads_itself:
                    raise Unfit
                self._profiles.append(derived.profile)
        self.queries: list[Query] = [workspace.query(one.name) for one in self._profiles]
        if any(t.text.lower() in _INQUISITIVE for query in self.queries for t in query.tokens):
            raise Unfit

    def relation(self, name: str) -> tuple[str, ...]:
        return "sources" if name in self.sources else self.schema, name

    def is_inline_seed(self, name: str) -> bool:
        return any(seed.name == name for seed in self.seeds)

    def definitions(self) -> Iterator[str]:
        *upstream, last = self._profiles
        for profile in [*(one for one in upstream if self.facts(one.name).stored), last]:
            yield f"CREATE VIEW {self.table(profile.name)} AS {self.select(profile.name)}"

    def probes(self) -> Iterator[tuple[Profile, Probe]]:
        for profile in self._profiles:
            yield from ((profile, p) for p in profile.probes if p.code not in _UNQUERIED)


def _source_table(name: str) -> str:
    return f"sources.{quoted(name)}"


def _as_text(table: str, columns: Sequence[str]) -> str:
    listed = ", ".join(f"CAST({quoted(name)} AS VARCHAR)" for name in columns)
    return f"SELECT {listed} FROM {table} ORDER BY ALL"
