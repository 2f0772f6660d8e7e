"""Whether a keyed model can merge new rows into its stored aggregates, and what that keeps."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from smelt.analysis.grouping import Grouping
from smelt.analysis.relations import Aggregation
from smelt.diagnostics import Location
from smelt.planning.aggregates import Family, family_of
from smelt.planning.inputs import Input
from smelt.planning.profile import Profile
from smelt.project.names import short_name


class Hindrance(NamedTuple):
    why: str
    location: Location | None


class State(NamedTuple):
    """The hidden columns that one aggregate folds through."""

    presented: str
    call: Aggregation
    family: Family
    columns: dict[str, str]
    """By the name of the family's part."""
    direct: bool

    @property
    def presentation(self) -> str:
        return self.family.presentation.format(**self.columns)


class Posture(NamedTuple):
    holds: bool
    reason: str


class Postures(NamedTuple):
    run_shape: str
    rerun_tolerant: Posture
    order_independent: Posture
    reprocessing_refused: Posture


def fold_hindrance(profile: Profile, driver: Input) -> Hindrance | None:
    """Why this input's new rows cannot be folded in, or None if they can."""
    return next(_hindrances(profile, driver), None)


def _hindrances(profile: Profile, driver: Input) -> Iterator[Hindrance]:
    grouping, name = profile.grouping, short_name(driver.name)
    if not driver.clock:
        yield Hindrance(f"{name} has no clock to tell its new rows by", driver.where())
    if driver.edited_in_place:
        declared = driver.where("mutation_profile") if driver.kind == "source" else None
        why = f"rows of {name} can change after they are folded in"
        yield Hindrance(why, declared or profile.read_at(driver.name))
    if grouping is None or grouping.key is None:
        yield Hindrance("the rows do not come straight from a GROUP BY of selected columns", None)
        return
    for measure in grouping.measures:
        for call in measure.aggregations:
            if not family_of(call):
                spelled = call.function.upper() + ("(DISTINCT)" if call.distinct else "")
                why = f"{spelled} in {measure.name} needs all of a group's rows at once"
                yield Hindrance(why, call.column.location)
    if grouping.filter_at:
        yield Hindrance(
            "a filter on the groups can drop a group or let it back", grouping.filter_at
        )
    if not grouping.separable:
        why = "a selected expression mixes group columns with aggregates"
        yield Hindrance(why, grouping.location)
    for other in profile.inputs.values():
        at, other_name = profile.read_at(other.name), short_name(other.name)
        if other is not driver and other.clock:
            yield Hindrance(f"new rows of {other_name} can meet old rows of {name}", at)
        if other is not driver and other.edited_in_place and other.name in profile.facts.deciding:
            yield Hindrance(f"{other_name} can change, and it decides which rows count", at)
    if driver.name not in grouping.additive:
        why = f"a row of {name} counts differently depending on its other rows"
        yield Hindrance(why, grouping.location)


def states_of(grouping: Grouping) -> list[State]:
    """One for each foldable aggregate, named after the first column that presents it."""
    states: dict[object, State] = {}
    uses: Counter[str] = Counter()
    for measure in grouping.measures:
        for call in measure.aggregations:
            if (family := family_of(call)) and call.column not in states:
                uses.update(names := [f"{measure.name}__{part.name}" for part in family.parts])
                numbered = (name + (f"_{uses[name]}" if uses[name] > 1 else "") for name in names)
                columns = dict(zip((part.name for part in family.parts), numbered, strict=True))
                states[call.column] = State(measure.name, call, family, columns, measure.direct)
    return list(states.values())


def hidden_states(profile: Profile) -> list[State]:
    """Those that hold more than the value that a column presents."""
    states = _folded_states(profile)
    return [state for state in states if not state.direct or len(state.columns) > 1]


def state_layout(profile: Profile) -> list[tuple[str, str]]:
    """The state's columns, with the SQL of those whose name depends on the order of the query."""
    if not profile.folds or not (grouping := profile.grouping):
        return []
    written = {column: node.sql(comments=False) for node, column in grouping.written.calls}
    held = [
        (name, "" if state.direct else written[state.call.column].lower())
        for state in states_of(grouping)
        for name in state.columns.values()
    ]
    items = zip(grouping.carried, grouping.written.node.expressions, strict=True)
    key = grouping.key or ()
    return sorted(
        held + [(name, item.output_name) for name, item in items if name and name not in key]
    )


def postures_of(profile: Profile) -> Postures:
    """What a keyed model's columns allow of a run."""
    windowed = any(read.clock for read in profile.inputs.values())
    states = _folded_states(profile)
    unsafe = next((state for state in states if not state.family.rerun_safe), None)
    ordered = next((state for state in states if not state.family.any_order), None)
    recomputed = "" if states else "the affected groups are recomputed from their input"
    return Postures(
        "window-forward" if windowed else "snapshot-reconcile",
        Posture(False, f"{_folds_through(unsafe)} — a re-merged window double-counts or cancels")
        if unsafe
        else Posture(True, recomputed or "every combiner gives the same result when repeated"),
        Posture(False, f"{_folds_through(ordered)} — among ties, the first to arrive stays")
        if ordered
        else Posture(True, recomputed or "every combiner is order-independent"),
        Posture(
            True,
            "a window whose input changed since merging must not be re-merged, for every family",
        ),
    )


def _folded_states(profile: Profile) -> list[State]:
    return states_of(profile.grouping) if profile.folds and profile.grouping else []


def _folds_through(state: State) -> str:
    family = state.family
    article = "an" if family.name[0] in "aeiou" else "a"
    combiner = f"{article} {family.name} combiner (`{family.combiner}`)"
    return f"column `{state.presented}` folds through {combiner}"
