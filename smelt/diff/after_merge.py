"""What the next run does to each stored table, judged as the runner judges it.

It assumes tables that are current at the baseline, and sources older than their retention.
"""

import shlex
from collections.abc import Set

from smelt.diagnostics import SmeltError
from smelt.diff.report import Action, AfterMerge
from smelt.planning.bounds import in_words, microseconds
from smelt.planning.evolution import (
    Changed,
    Evolution,
    evolve,
    expiring_input,
    reached,
    signature_of,
    terms_of,
    upkeep_of,
)
from smelt.planning.profile import Profile
from smelt.project.entries import Kind
from smelt.project.names import short_name
from smelt.workspace.derivation import Derived
from smelt.workspace.workspace import Workspace

_NEW_INPUT = "the run reads an input afresh"


class NextRun:
    def __init__(self, workspace: Workspace) -> None:
        self.redefined: dict[str, Changed] = {}
        """What the run tells each model's readers of its edit. A view passes on its inputs'."""
        self._workspace = workspace
        self._actions: dict[str, AfterMerge] = {}
        self._replaced: set[str] = set()
        """Their readers see new data throughout, whichever columns they read."""
        self._held_up: set[str] = set()

    @property
    def actions(self) -> list[AfterMerge]:
        return list(self._actions.values())

    def carries_change(self, name: str) -> bool:
        return name in self.redefined

    def is_stored(self, name: str) -> bool:
        return self._upkeep(name) in ("table", "incremental")

    def follow(self, name: str, parents: Set[str]) -> None:
        """What takes no look at the model's SQL."""
        if not self._held_up.isdisjoint(parents):
            self._held_up.add(name)
        elif not self._replaced.isdisjoint(parents):
            self._replaced.add(name)
            if self.is_stored(name):
                self._note(name, "repair" if self._is_incremental(name) else "rebuild", _NEW_INPUT)

    def replace(self, name: str) -> None:
        """For a source or seed that a run will find changed."""
        self._replaced.add(name)

    def reload(self, seed: str) -> None:
        if self._workspace.project.seed(seed).materialization == "table":
            command = shlex.join(["smelt", "seed", "--select", seed])
            self._note(seed, "reload", "its file changed, and a run loads no seeds", command)

    def inherit(self, name: str, changed: Changed) -> None:
        """For an unedited table that is replaced whole."""
        if changed != () and name not in self._held_up:
            self.redefined[name] = changed
            self._note(name, "rebuild", "what it reads changed")

    def judge(self, name: str, before: Derived | None, after: Derived, *, same_text: bool) -> None:
        old, new = before and before.profile, after.profile
        if name in self._held_up:
            return
        if after.errors:
            self._stop(name, f"it is broken ({after.errors[0].code})")
        elif not new:
            if self.is_stored(name):
                self._note(name, "rebuild", "smelt cannot plan it, so every run does")
            self.redefined[name] = None
        elif not self.is_stored(name):
            if old and _is_table(old) and (loss := _loss(old, new)):
                self._stop(name, loss, licensable=True)
            elif (changed := reached(new, self.redefined)) != ():
                self.redefined[name] = changed
        elif not old or not _is_table(old):
            self._act(new, None, Evolution("rebuild", "it has no table yet", None))
        else:
            self._act(new, old, self._evolution(old, new, same_text=same_text))

    def _evolution(self, old: Profile, new: Profile, *, same_text: bool) -> Evolution:
        read = (name for name in new.inputs if name in old.inputs and name in self.redefined)
        inputs = {name: self.redefined[name] for name in read}
        shapes = ([(c.name, c.type) for c in one.facts.columns] for one in (old, new))
        same_terms = terms_of(old) == terms_of(new) and _kept_alike(old, new)
        if same_text and same_terms and not inputs and next(shapes) == next(shapes):
            return Evolution("keep")
        query = self._workspace.query(new.name)
        return evolve(signature_of(old), new, query, inputs)

    def _act(self, new: Profile, old: Profile | None, evolution: Evolution) -> None:
        name, has_ledger = new.name, self._workspace.project.config.state.warehouse_tables != "none"
        refusals = [refusal for refusal in new.refusals if refusal.stops_run]
        is_kept = evolution.action == "keep"
        rebuilds = evolution.action == "rebuild" or not (is_kept or has_ledger)
        if refusals and not (is_kept and old and set(refusals) <= set(old.refusals)):
            self._stop(name, f"it is refused ({refusals[0].code})")
        elif is_kept:
            return
        elif old and (rebuilds or evolution.merged) and (loss := _loss(old, new)):
            self._stop(name, loss, licensable=True)
        else:
            if evolution.changed != ():
                self.redefined[name] = evolution.changed
            if new.reads_itself or (old and not _kept_alike(old, new)):
                self._replaced.add(name)
            action: Action = "rebuild" if rebuilds else "backfill"
            techniques = " and ".join(cell.technique for cell in evolution.cells)
            how = f", by {techniques}" if techniques and not rebuilds else ""
            self._note(name, action if old else "create", evolution.why + how)

    def _stop(self, name: str, why: str, *, licensable: bool = False) -> None:
        command = shlex.join(["smelt", "run", "--select", f"{name}+", "--allow-full-refresh"])
        self._note(name, "stop", why, command if licensable else None)
        self._held_up.add(name)

    def _note(self, name: str, action: Action, why: str, command: str | None = None) -> None:
        self._actions[name] = AfterMerge(name, action, command, why)

    def _is_incremental(self, name: str) -> bool:
        return self._upkeep(name) == "incremental"

    def _upkeep(self, name: str) -> str:
        project = self._workspace.project
        try:
            is_model = project.entries[name].kind is Kind.MODEL
            settings = project.model(name).settings if is_model else None
        except SmeltError:
            return ""
        if settings and settings.refresh == "incremental":
            return "incremental"
        return settings.materialization if settings else ""


def _is_table(profile: Profile) -> bool:
    return profile.model.settings.materialization == "table"


def _kept_alike(old: Profile, new: Profile) -> bool:
    return upkeep_of(old) == upkeep_of(new)


def _loss(old: Profile, new: Profile) -> str:
    accumulated = bool(upkeep_of(old))
    read = expiring_input(new, accumulated=accumulated, has_expired=lambda _: True)
    if read and read.retention:
        kept = in_words(microseconds(read.retention))
        older = f"older than the {kept} that {short_name(read.name)} keeps"
        return f"only if the table has rows {older}, which a rebuild would lose"
    if new.model.settings.contract.retain_departed:
        return "a rebuild would lose the departed keys that it retains"
    return ""
