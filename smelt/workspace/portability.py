"""What a model's target cannot run, as refusals. Never loaded for a DuckDB target."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from smelt.analysis.facts import Facts
from smelt.analysis.query import Query, quoted
from smelt.diagnostics import Location
from smelt.dialects import DIALECTS, Table, Unsupported
from smelt.planning.profile import Profile, Refusal
from smelt.project.names import relation_name, state_table_name


def with_target_refusals(profile: Profile, query: Query, inputs: Mapping[str, Facts]) -> Profile:
    """`inputs` is by address, as the query writes it."""
    return replace(profile, refusals=(*profile.refusals, *_refusals(profile, query, inputs)))


def _refusals(profile: Profile, query: Query, inputs: Mapping[str, Facts]) -> Iterator[Refusal]:
    tables: dict[tuple[str, ...], Table] = {
        (f"smelt.{address}",): Table({column.name: column.type for column in facts.columns})
        for address, facts in inputs.items()
    }
    engine, model = profile.environment.engine, profile.model
    dialect = DIALECTS[engine](lambda parts: tables.get(parts))
    title, longest = dialect.spelling.engine, dialect.spelling.longest_name

    def refusal(construct: str, message: str, remedy: str, at: Location | None) -> Refusal:
        fields = ("engine", engine), ("construct", construct)
        return Refusal(
            "UnsupportedOnTarget", "UnsupportedOnTarget", fields, message, remedy, location=at
        )

    try:
        dialect.check(query.with_inputs(lambda reference: quoted(f"smelt.{reference.address}")))
    except Unsupported as error:
        [problem], at = error.diagnostics, query.locate(error.node) if error.node else None
        yield refusal(error.construct, problem.message, problem.remedy, at or query.first_line)
    table = (state_table_name if profile.folds else relation_name)(profile.name)
    for name in (table, *(column.name for column in profile.facts.columns)):
        if len(name.encode()) > longest and model.settings.materialization != "ephemeral":
            message = f"{title} keeps only {longest} bytes of the name {name}"
            yield refusal(name, message, "choose a shorter name", model.locate())
    if profile.reads_itself and not profile.environment.capabilities.transactions:
        message = f"a model that reads itself needs transactions, which {title} lacks"
        remedy = "compute it with a window function, or run it on another target"
        yield refusal("a model that reads itself", message, remedy, profile.read_at(profile.name))
