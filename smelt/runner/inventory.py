"""What a target held when smelt looked, and what the run has recorded since."""

from typing import NamedTuple

from smelt.analysis.definition import recipe
from smelt.engines import Engine, Stored
from smelt.planning.evolution import terms_of
from smelt.planning.profile import Profile
from smelt.runner.ledger import Ledger
from smelt.runner.records import Entry, Mark
from smelt.statements.compiler import Compiler
from smelt.statements.ranges import Ranges
from smelt.statements.tables import LEDGER
from smelt.workspace.environment import environment_of


class Coverage(NamedTuple):
    ranges: Ranges
    integers: bool


class Inventory:
    def __init__(self, compiler: Compiler, engine: Engine) -> None:
        self.compiler = compiler
        self.engine = engine
        self._catalog = engine.catalog()
        self.hasher = engine.hasher
        config = compiler.workspace.project.config
        self.capabilities = environment_of(config, compiler.target_name).capabilities
        self.ledger = Ledger(
            engine.session(),
            compiler.beside(LEDGER) if config.state.warehouse_tables == "allowed" else None,
            exists=self.has_table(LEDGER),
            transactional=self.capabilities.transactions,
        )

    def stored(self, name: str) -> Stored | None:
        """The table or view of a model, a source or a seed."""
        return self._catalog.get(tuple(map(str.lower, self.compiler.relation(name))))

    def has_table(self, table_name: str) -> bool:
        """In the target's schema."""
        return (self.compiler.schema.lower(), table_name.lower()) in self._catalog

    def entry(self, name: str) -> Entry | None:
        return self.ledger.current(name, self.stored(name))

    def is_current(self, name: str) -> bool:
        """Whether what is stored was made from the model's present SQL."""
        mark, profile = Mark.of(self.stored(name)), self.compiler.workspace[name].profile
        return bool(mark and profile and mark.text == text_digest(self.compiler, profile))

    def coverage(self, name: str) -> Coverage | None:
        """None unless it is an incremental model that covers some time."""
        entry = self.entry(name)
        profile = entry and entry.coverage and self.compiler.workspace[name].profile
        if not entry or not profile or not profile.cells:
            return None
        axes = [read.integer_axis for read in profile.inputs.values() if read.clock]
        return Coverage(entry.coverage, axes[0]) if axes else None


def text_digest(compiler: Compiler, profile: Profile) -> str:
    """Equal for the same SQL, views included, kept in the same way."""
    shape = [(column.name, column.type) for column in profile.facts.columns]
    upkeep = profile.model.settings.grain, profile.clock, profile.folds, terms_of(profile)
    return recipe([compiler.select(profile.name), shape, upkeep]).digest
