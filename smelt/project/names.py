"""How an entity's name (its address without `smelt.`) is spelled elsewhere."""

CONFIG_FILE = "smelt.yml"


def relation_name(name: str) -> str:
    """The table or view that holds an entity: `marts.dock.usage` is `marts_dock_usage`."""
    return name.replace(".", "_")


def state_table_name(model: str) -> str:
    """Where a folded model keeps its state."""
    return f"_smelt_state_{relation_name(model)}"


def short_name(name: str) -> str:
    """The name in reports and settings: `sources.raw.rides` is `raw.rides`."""
    return name.removeprefix("sources.")
