"""The column tests that a model's SQL passes whatever its inputs hold.

A model's profile trusts what is declared of its sources, and a test is there to catch data that
breaks such a promise. So the query is analysed again, over inputs of which nothing is known.
"""

from smelt.analysis.binding import Binding
from smelt.analysis.derive import analyse
from smelt.analysis.facts import Facts
from smelt.analysis.stored import declared_facts
from smelt.project.entries import Kind
from smelt.project.graph import reach
from smelt.project.settings import ModelSettings
from smelt.runner.deployment import Deployment
from smelt.workspace.order import depths


class Prover:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self._proven: dict[str, Facts] = {}

    def proves(self, model: str, column: str, test: str) -> bool:
        profile = self._deployment.workspace[model].profile
        if not profile or not _holds(profile.facts, column, test):
            return False
        if profile.cells and not _survives_increments(profile.model.settings, column, test):
            return False
        return _holds(self._facts(model), column, test)

    def _facts(self, model: str) -> Facts:
        def unproven(name: str) -> list[str]:
            return [view for view in self._views_read_by(name) if view not in self._proven]

        needed = {model, *reach([model], unproven)} - self._proven.keys()
        for name in sorted(needed, key=depths(needed, unproven).__getitem__):
            self._proven[name] = self._analyse(name)
        return self._proven[model]

    def _views_read_by(self, name: str) -> list[str]:
        deployment = self._deployment
        models = deployment.of_kind(deployment.project.graph.references(name), Kind.MODEL)
        return [model for model in models if deployment.materialization(model) != "table"]

    def _analyse(self, name: str) -> Facts:
        project, query = self._deployment.project, self._deployment.workspace.query(name)
        views = self._views_read_by(name)
        inputs = {}
        for reference in query.references:
            read = project.resolve(reference.address) or ""
            unknown = declared_facts(read, [(*c, True) for c in self._columns(read)], (), None)
            inputs[reference.address] = read, self._proven[read] if read in views else unknown
        return analyse(name, query, Binding(self._columns(name)), inputs).facts

    def _columns(self, name: str) -> list[tuple[str, str]]:
        published = self._deployment.workspace[name].published
        assert published, "a model with a profile has only analysed inputs"
        return [(column.name, column.type) for column in published.facts.columns]


def _holds(facts: Facts, name: str, test: str) -> bool:
    column = facts.column(name)
    if column and test == "unique":
        return facts.is_key((column.name,)) or (column.name,) in facts.lax_keys
    return column is not None and test == "not_null" and not column.nullable


def _survives_increments(settings: ModelSettings, column: str, test: str) -> bool:
    """Whether what is true of each write is true of the table that many writes add up to."""
    if settings.forward_only:
        return False
    if test == "not_null":
        return True
    series = settings.timeseries
    by_partition = series and settings.grain == "partition"
    replaced_by = (series.partition_column,) if series and by_partition else settings.unique_key
    return all(name.lower() == column.lower() for name in replaced_by)
