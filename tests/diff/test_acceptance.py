from dataclasses import replace

import pytest

from smelt.diagnostics import Location
from smelt.diff.acceptance import accept
from smelt.diff.gate import trips
from smelt.diff.report import Cause, Unanalysed
from tests.render.reports import finding, report, shift


def first_id(model):
    return model.id_of(model.stories[0])


def still_open(diff, *accepted_models):
    """The open findings once the first story of each named model is accepted."""
    ids = {first_id(each): "intended" for each in diff.shifts if each.model in accepted_models}
    return [f"{s.model}:{story.kind}" for s, story in accept(diff, ids).findings() if story.is_open]


def test_an_id_survives_moved_lines_and_other_findings():
    moved = shift("a", finding("schema", "tip", "info"), finding(location=Location("b.sql", 90)))
    assert moved.id_of(moved.stories[1]) == first_id(shift("a", finding()))


@pytest.mark.parametrize(
    "other",
    [
        shift("b", finding()),
        shift("a", finding("row_key")),
        shift("a", finding(subject="raw.payments")),
        shift("a", finding(new="worse")),
        shift("a", finding(detail="Another total inflates too.")),
    ],
)
def test_an_id_changes_with_the_finding(other):
    assert first_id(other) != first_id(shift("a", finding()))


@pytest.mark.parametrize("severity", ["improvement", "info"])
def test_only_downgrades_have_ids(severity):
    assert first_id(shift("a", finding(severity=severity))) is None


def test_an_accepted_finding_stays_with_its_reason_and_passes_the_gate():
    model = shift("a", finding())
    diff = accept(report(model), {first_id(model).upper(): "one row per tag"})
    assert diff.shifts[0].stories[0].accepted.reason == "one row per tag"
    assert diff.summary.downgrades == 1
    assert not diff.ignored_acceptances
    assert not any(trips(diff, level) for level in ("risk", "downgrade", "any"))


def test_a_mistyped_id_is_reported_and_silences_nothing():
    model = shift("a", finding())
    diff = accept(report(model), {first_id(model)[:-1]: "typo"})
    assert trips(diff, "risk")
    assert f'did you mean "{first_id(model)}"' in diff.ignored_acceptances[0].problem


def test_broken_cannot_be_accepted():
    model = shift("a", finding("broken"))
    diff = accept(report(model), {first_id(model): "later"})
    assert trips(diff, "risk")
    assert diff.ignored_acceptances[0].problem == "a broken model cannot be accepted"


def below(model, *findings, of="a"):
    return shift(model, *findings or [finding()], of=of.split())


def test_what_a_finding_alone_caused_passes_however_far_down():
    chain = [below(f"m{n}") for n in range(1500)]
    parents = {f"m{n + 1}": (f"m{n}",) for n in range(1499)}
    assert still_open(report(shift("a", finding()), *chain, parents=parents), "a") == []


@pytest.mark.parametrize(
    ("cause", "effect", "passes"),
    [
        (finding("row_key", "id"), finding("rows_may_duplicate", "a"), True),
        (finding("reads", severity="cost"), finding("technique", "x", "cost"), True),
        (finding("column_semantics", "x"), finding("column_semantics", "x"), True),
        (finding("column_semantics", "x"), finding("column_semantics", "y"), False),
        (finding(), finding("reads", severity="cost"), False),
        (finding(), finding("broken"), False),
    ],
)
def test_only_an_effect_that_the_finding_explains_passes(cause, effect, passes):
    assert (still_open(report(shift("a", cause), below("b", effect)), "a") == []) is passes


def test_an_effect_passes_through_a_model_that_does_not_show_it():
    between = below("b", finding("schema", "tag", "info"))
    diff = report(shift("a", finding()), between, below("c"), parents={"c": ("b",)})
    assert still_open(diff, "a") == []


def test_an_open_cost_upstream_does_not_hold_back_an_accepted_risk():
    both = [finding(), finding("dependency", severity="cost")]
    diff = report(shift("a", *both), below("b", *both))
    assert still_open(diff, "a") == ["a:dependency", "b:dependency"]


def test_an_effect_of_two_findings_needs_both_accepted():
    diff = report(shift("a", finding()), shift("z", finding()), below("b", of="a z"))
    assert still_open(diff, "a") == ["z:rows_may_duplicate", "b:rows_may_duplicate"]
    assert still_open(diff, "a", "z") == []


def test_the_first_model_below_an_edited_source_carries_the_acceptance():
    diff = report(below("a", of="raw.tags"), below("b", of="raw.tags"), parents={"b": ("a",)})
    assert still_open(diff, "a") == []


@pytest.mark.parametrize(
    "diff",
    [
        report(shift("a", finding()), below("b", of="a silent_view")),
        report(
            shift("a", finding()),
            shift("z", finding("schema", "tag", "info")),
            below("b", of="a z"),
        ),
        report(
            shift("a", finding()),
            below("between", finding("schema", "tag", "info"), of="a silent_view"),
            below("b", of="a silent_view"),
            parents={"b": ("a", "between")},
        ),
        report(shift("a", finding(), finding("row_key", "id", "info")), below("b")),
        report(shift("a", finding()), shift("b", finding()), parents={"b": ("a",)}),
        report(
            shift("a", finding()),
            replace(below("b"), cause=Cause("downstream", ("a",), "a setting changed")),
        ),
    ],
    ids=[
        "silent edit",
        "harmless-looking edit",
        "edit further up",
        "other story",
        "own edit",
        "setting",
    ],
)
def test_nothing_passes_that_something_else_may_have_caused(diff):
    assert still_open(diff, "a") == ["b:rows_may_duplicate"]


def test_accepting_an_effect_does_not_accept_its_cause():
    assert still_open(report(shift("a", finding()), below("b")), "b") == ["a:rows_may_duplicate"]


@pytest.mark.parametrize(
    ("severity", "tripped"),
    [
        ("risk", "risk downgrade any"),
        ("cost", "downgrade any"),
        ("improvement", "any"),
        ("info", "any"),
    ],
)
def test_gate_levels(severity, tripped):
    diff = report(shift("a", finding(severity=severity)))
    levels = [None, "risk", "downgrade", "any"]
    assert [level for level in levels if trips(diff, level)] == tripped.split()


def test_any_passes_only_when_smelt_looked_and_nothing_shifted():
    assert not trips(report(), "any")
    assert trips(replace(report(), unanalysed=(Unanalysed("a", "PIVOT"),)), "any")
