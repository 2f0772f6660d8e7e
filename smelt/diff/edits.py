"""Which declarations differ between two versions of a project."""

from collections.abc import Mapping

from smelt.diagnostics import SmeltError
from smelt.project.entries import Kind
from smelt.project.functions import VARIABLE
from smelt.project.loader import Project
from smelt.project.names import CONFIG_FILE
from smelt.project.settings import ModelSettings
from smelt.project.tokens import string_literal
from smelt.workspace.environment import environment_of


class Edits:
    def __init__(self, old: Project, new: Project) -> None:
        self._old, self._new = old, new
        self.files = tuple(sorted(_differing(old.files, new.files)))
        self.touched = _differing(old.entries, new.entries)
        """The entities whose own verdicts may differ, whatever their inputs."""
        self.by_settings: set[str] = set()
        """The models that a project-wide setting reaches."""
        if CONFIG_FILE in self.files:
            self._follow_config()
            self._follow_variables()
        for name in self.touched & old.entries.keys():
            # Its callers may no longer show an edge to it: an extern is called by a bare name.
            if old.entries[name].kind is Kind.FUNCTION:
                self.touched |= old.graph.children(name)

    def is_edited(self, name: str) -> bool:
        """Added, removed, or changed in its own SQL, settings or entry in smelt.yml."""
        old, new = self._old.entries.get(name), self._new.entries.get(name)
        if name not in self.touched or old is None or new is None:
            return name in self.touched
        if self._old.config.models.get(name) != self._new.config.models.get(name):
            return True
        if old.text == new.text or not old.kind == new.kind == Kind.MODEL:
            return old.text != new.text or old.problems != new.problems
        try:
            before, after = self._old.model(name), self._new.model(name)
        except SmeltError:
            return True
        return (before.sql, before.settings) != (after.sql, after.settings)

    def _follow_config(self) -> None:
        old, new = self._old, self._new
        for name in old.entries.keys() & new.entries.keys():
            if new.entries[name].kind is not Kind.MODEL:
                if old.config.targets.keys() != new.config.targets.keys():
                    self.touched.add(name)  # A source may name a target that is gone.
            elif _setting(old, name) != _setting(new, name):
                self.touched.add(name)
                self.by_settings.add(name)

    def _follow_variables(self) -> None:
        before, after, graph = self._old.config.vars, self._new.config.vars, self._new.graph
        changed = {name for name, _ in before.items() ^ after.items()}
        for name in graph.children(VARIABLE) if changed else ():
            # A variable's name may be passed to the function that reads it.
            texts = [self._new.entries[one].text for one in (name, *graph.functions_of(name))]
            if any(string_literal(variable) in text for variable in changed for text in texts):
                self.touched.add(name)
                self.by_settings.add(name)


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> set[str]:
    # A mapping's own order is that of memory, so it is faster to follow than a set's.
    return {key for key, value in new.items() if old.get(key) != value} | (old.keys() - new.keys())


def _setting(project: Project, name: str) -> tuple[ModelSettings, object] | None:
    """All that smelt.yml contributes to a model's profile."""
    try:
        model = project.model(name)
    except SmeltError:
        return None
    environment = environment_of(project.config, model.settings.target)
    return model.settings, (environment.no_ledger, environment.cadence, environment.engine)
