"""Queries that test a declared fact. Each gives a count of violations and a few of their keys."""

from collections.abc import Iterable

from sqlglot import exp

from smelt.analysis.query import DIALECT, quoted
from smelt.planning.bounds import in_words, microseconds
from smelt.planning.profile import Probe, Profile
from smelt.statements import sql
from smelt.statements.compiler import Compiler, standing_alone
from smelt.statements.regions import WHOLE, Region
from smelt.statements.techniques import Techniques

SAMPLES = 5


def probe_query(compiler: Compiler, profile: Profile, probe: Probe, region: Region) -> str | None:
    """None if no one relation has all of the fact's columns."""
    columns, settings = probe.columns, profile.model.settings
    if probe.code == "SourceCountPreservationViolated":
        return _unmatched(compiler, profile, probe, region)
    if probe.code == "SourceUniqueKeyViolated":
        return repeated_keys(
            compiler.rows(probe.input, region.inputs.get(probe.input, "")), columns
        )
    if probe.code == "KeyedRecurrenceBoundViolated":
        read = profile.inputs[probe.input]
        assert read.clock and read.key_recurrence
        time = quoted(read.clock.event_column or read.clock.column)
        window = in_words(microseconds(read.key_recurrence.window))
        spread = f"MAX({time}) > MIN({time}) + INTERVAL '{window}'"
        return _groups_having(compiler.rows(probe.input), columns, spread)
    # A fact that spans partitions can only be tested on all of them.
    key = columns if probe.code == "DeclaredUniqueKeyViolated" else columns[:-1]
    local = profile.clock is not None and profile.clock.column in key
    rows = _rows_with(compiler, profile, columns, region if local else WHOLE)
    if rows is None:
        return None
    if probe.code == "DeclaredUniqueKeyViolated":
        return repeated_keys(rows, columns)
    if probe.code == "DeclaredFunctionalDependencyViolated":
        return repeated_keys(f"SELECT DISTINCT {sql.names(columns)} FROM ({rows})", columns[:-1])
    if probe.code == "DeclaredBoundedDomainExceeded":
        assert settings.bounded_domain
        beyond = f"ORDER BY 1 OFFSET {settings.bounded_domain.max_cardinality}"
        return _sampled(f"SELECT DISTINCT {sql.names(columns)} FROM ({rows}) {beyond}", columns)
    time, partition = map(quoted, columns)
    overlaps = f"QUALIFY MIN({time}) < LAG(MAX({time})) OVER (ORDER BY {partition})"
    return _sampled(f"SELECT {partition} FROM ({rows}) GROUP BY 1 {overlaps}", columns[1:])


def repeated_keys(rows: str, key: Iterable[str]) -> str:
    return _groups_having(rows, tuple(key), "COUNT(*) > 1")


def _groups_having(rows: str, key: tuple[str, ...], condition: str) -> str:
    listed = sql.names(key)
    return _sampled(
        f"SELECT {listed or 1} FROM ({rows}) GROUP BY ({listed}) HAVING {condition}", key
    )


def _sampled(violations: str, key: Iterable[str]) -> str:
    shown = (f"{sql.text(f'{c}=')} || COALESCE(CAST({quoted(c)} AS VARCHAR), 'NULL')" for c in key)
    sample = " || ', ' || ".join(shown) or "''"
    return f"SELECT COUNT(*) OVER (), {sample} FROM ({violations}) ORDER BY 2 LIMIT {SAMPLES}"


def _rows_with(
    compiler: Compiler, profile: Profile, columns: tuple[str, ...], region: Region
) -> str | None:
    """The model's rows, or else those of the input that has these columns."""
    if all(map(profile.facts.column, columns)):
        return Techniques(compiler, profile).select(region)
    resolve = compiler.workspace.project.resolve
    for name in filter(None, (resolve(r.address) for r in compiler.query(profile.name).references)):
        facts = compiler.facts(name)
        if all(map(facts.column, columns)):
            return compiler.rows(name) if facts.stored else compiler.select(name)
    return None


def _unmatched(compiler: Compiler, profile: Profile, probe: Probe, region: Region) -> str | None:
    """The rows that go into a join and find no match: the same FROM, up to an anti join."""
    assert probe.lookup
    join, select = probe.lookup.written, probe.lookup.written.parent
    if not isinstance(select, exp.Select):
        return None
    joins = [one.copy() for one in select.args["joins"][: (join.index or 0) + 1]]
    joined = join.this.alias_or_name.lower()
    using = [name.sql(DIALECT) for name in join.args.get("using") or []]
    matches = [
        (side, other)
        for equality in (join.args["on"].find_all(exp.EQ) if join.args.get("on") else ())
        for side, other in [(equality.left, equality.right), (equality.right, equality.left)]
        if side.name.lower() in probe.lookup.columns and side.text("table").lower() in (joined, "")
        if other.text("table").lower() != joined and other.find(exp.Column)
    ]
    keys = using or [other.sql(DIALECT) for _, other in matches]
    if len(keys) != len(probe.columns):
        return None
    if matches:  # The promise is that the key has a match, not that it passes other conditions.
        joins[-1].set("on", exp.and_(*(side.eq(other) for side, other in matches)))
    joins[-1].set("kind", "ANTI")
    unmatched = exp.Select(
        with_=select.args["with_"].copy() if select.args.get("with_") else None,
        expressions=[exp.Var(this=key) for key in keys],
        from_=select.args["from_"].copy(),
        joins=joins,
    )
    query = standing_alone(select, unmatched.sql(DIALECT), compiler.query(profile.name))
    filters = {name: test for name, test in region.inputs.items() if name != probe.input}
    rows = compiler.rewritten(profile.name, query, probe.columns, filters)
    return _sampled(f"SELECT DISTINCT * FROM ({rows})", probe.columns)
