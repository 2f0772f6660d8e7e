"""Models that are replaced whole: views, tables, and those that smelt could not plan."""

from dataclasses import replace

from smelt.analysis.definition import recipe
from smelt.analysis.facts import Level
from smelt.planning.evolution import Evolution, signature_of
from smelt.runner.inventory import Inventory
from smelt.runner.model_run import ModelRun
from smelt.runner.records import Entry, Mark, new_table_id
from smelt.runner.results import Built
from smelt.statements.ranges import EVERYTHING, NOTHING
from smelt.statements.regions import WHOLE


def define_view(run: ModelRun) -> None:
    mark = Mark("view", run.text)
    run.probe([WHOLE])
    if run.mark != mark or run.request.full_refresh:
        run.describe("view")
        defining = [run.techniques.create_view(), mark.on("VIEW", run.techniques.table)]
        with run.session.transaction():
            run.execute([*run.clearing("view", run.entry), *defining])


def inline(run: ModelRun) -> None:
    """An ephemeral model is never stored, so what an earlier kind of it left behind must go."""
    run.describe("ephemeral")
    run.probe([WHOLE])
    if run.mark:
        with run.session.transaction():
            run.execute(run.clearing("nothing", run.entry))


def refresh_table(run: ModelRun) -> None:
    profile, old = run.profile, None if run.request.full_refresh else run.entry
    entry = old or Entry(new_table_id(), run.text, signature_of(profile))
    evolution = run.evolution(entry) if old else Evolution("rebuild", "", None)
    changes = run.changes(entry, None)
    calls_afresh = any(profile.volatility(c).called > Level.CLEAN for c in profile.facts.columns)
    # An input that the edit brings in can matter only to what the edit changes.
    known = (change for change in changes if change.read.name in entry.inputs or not evolution.why)
    outdated = any(known) or calls_afresh or run.reads_files
    recorded = run.recorded(entry, changes, None)
    outdated |= bool(run.stored and run.stored.kind != run.techniques.kind)
    if not outdated and evolution.action == "keep":
        if recorded != entry:
            run.commit(recorded)
        return
    kind = run.techniques.kind
    run.describe(kind, evolution.why)
    statements = [*run.clearing(kind, run.entry), *run.techniques.create(WHOLE)]
    if kind == "materialized view" and run.stored and run.stored.kind == kind and not evolution.why:
        statements = [f"REFRESH MATERIALIZED VIEW {run.techniques.table}"] if old else statements
    run.probe([WHOLE])
    recorded = replace(recorded, extent=EVERYTHING, pending=NOTHING, runs=entry.runs + 1)
    recorded = recorded.wrote(EVERYTHING if outdated or not old else NOTHING)
    run.commit(recorded.redefined(evolution.changed), statements)


def replace_unplanned(inventory: Inventory, name: str) -> Built:
    """Only the warehouse can tell such a model's columns, so just let it try."""
    compiler, session = inventory.compiler, inventory.engine.session()
    kind = compiler.workspace.project.model(name).settings.materialization
    table, select = compiler.table(name), compiler.select(name)
    built = Built(kind, kind != "ephemeral", 0, recipe(select).digest)
    if built.wrote:
        stored = inventory.stored(name)
        with session.transaction():
            if stored and stored.kind != kind:
                session.execute(f"DROP {stored.kind.upper()} {table}")
            built.row_count = session.execute(
                f"CREATE OR REPLACE {kind.upper()} {table} AS\n{select}"
            )
            session.execute(Mark(new_table_id(), built.definition_hash).on(kind.upper(), table))
    return built
