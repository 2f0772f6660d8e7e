"""What a plan needs to know of a project's settings and of a target."""

from smelt.planning.capabilities import ENGINES
from smelt.planning.profile import Environment
from smelt.project.config import Config


def environment_of(config: Config, target_name: str | None) -> Environment:
    name, target = (
        (target_name, config.targets[target_name]) if target_name else config.review_target
    )
    no_ledger, engine = "", target.type if target.type in ENGINES else "duckdb"
    if config.state.warehouse_tables == "none":
        no_ledger = "state.warehouse_tables is none"
    elif not ENGINES[engine].transactions or (engine != target.type and "${" not in target.type):
        no_ledger = f"{target.type} cannot commit the ledger together with the data"
    return Environment(name, target.schema_, no_ledger, config.probes.cadence, engine)
