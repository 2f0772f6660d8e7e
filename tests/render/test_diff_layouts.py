import json
from dataclasses import replace

import pytest

from smelt.diagnostics import Location
from smelt.diff.acceptance import accept
from smelt.diff.report import Cause, Change, Direction, Severity, Shift, Story, Unanalysed
from smelt.render.diff_json import diff_json
from smelt.render.diff_markdown import MARKER, diff_markdown
from smelt.render.diff_text import diff_text
from tests.render.reports import BASELINE, finding, report, shift

LAYOUTS = {
    "text": diff_text,
    "markdown": diff_markdown,
    "json": lambda diff: json.dumps(diff_json(diff), indent=2, ensure_ascii=False),
}


def costlier():
    fold = '{total_amount}@NewData { source: "raw.transactions" }'
    route = '{running_total}@NewData { source: "user_daily_spend" }'
    cell = {"technique": "KeyedFold", "partition_local": True, "columns": ["running_total"] * 3}
    technique = Story(
        "technique",
        Severity.COST,
        fold,
        "Costlier maintenance",
        "Changes from raw.transactions are applied to {total_amount} by DeleteInsert "
        "instead of KeyedFold.",
        (0,),
        Location("models/user_daily_spend.sql", 9),
    )
    dependency = Story(
        "dependency",
        Severity.COST,
        route,
        "Maintenance route lost",
        "{running_total} no longer has a maintenance route for changes from user_daily_spend.",
        (0,),
        Location("models/user_spend_running_total.sql", 6),
    )
    return report(
        Shift(
            "user_daily_spend",
            Cause("edited"),
            (technique,),
            (Change("cell_technique", fold, Direction.DOWNGRADE, "KeyedFold", "DeleteInsert"),),
        ),
        Shift(
            "user_spend_running_total",
            Cause("downstream", ("user_daily_spend",)),
            (dependency,),
            (Change("cell_removed", route, Direction.DOWNGRADE, cell, None),),
        ),
    )


def everything():
    rides = shift(
        "rides",
        finding(hint="Join on tag too."),
        finding("row_key", "ride_id", "improvement", old=["ride_id", "day"], new=["ride_id"]),
        finding("schema", "tag", "info", location=None),
    )
    setting = Cause("downstream", reason="a project-wide setting changed")
    diff = report(
        rides,
        shift("revenue", finding(), of=["rides"]),
        replace(shift("totals", finding("maintenance_lost", "totals")), cause=setting),
        unanalysed=(Unanalysed("pivoted", "PIVOT is not followed"),),
    )
    return accept(diff, {rides.id_of(rides.stories[0]): "one row per tag", "zzz": ""})


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("build", [costlier, everything, report])
def test_layout(build, layout, snapshot):
    assert LAYOUTS[layout](build()) == snapshot


def test_an_explicit_baseline_is_named_as_given():
    explicit = replace(BASELINE, ref="origin/main", resolved_as="explicit")
    text = diff_text(replace(report(), baseline=explicit))
    assert text == "property diff vs origin/main: no models shifted"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_shift_does_not_hide_what_was_not_analysed(layout):
    diff = report(unanalysed=(Unanalysed("pivoted", "PIVOT is not followed"),))
    assert "PIVOT is not followed" in LAYOUTS[layout](diff)


@pytest.mark.parametrize(
    ("severities", "headline"),
    [
        (["info"], "1 model(s) shifted · no downgrades"),
        (["improvement"], "1 model(s) shifted · 1 improved · no downgrades"),
        (["cost", "cost", "improvement"], "1 model(s) shifted · 1 read more per run"),
        (["risk", "cost"], "1 model(s) shifted · 1 with correctness risks · 1 read more per run"),
    ],
)
def test_headline_counts_models(severities, headline):
    assert report(shift("a", *(finding(severity=s) for s in severities))).headline == headline


def crowd(count):
    mild = (shift(f"mart_{n}", finding("reads", severity="cost")) for n in range(count - 1))
    return report(*mild, shift("worst", finding(detail="Revenue doubles.")))


def test_long_markdown_loses_tables_before_findings():
    body = diff_markdown(crowd(300))
    assert 55_000 < len(body) < 60_000
    assert body.count("\n- ") == 300
    assert 0 < body.count("<details>") == body.count("</details>") < 300


def test_longer_markdown_keeps_the_worst_finding_the_totals_and_the_marker():
    body = diff_markdown(crowd(1000))
    assert 59_000 < len(body) < 60_000
    assert "Revenue doubles." in body
    assert "1000 model(s) shifted · 1 with correctness risks · 999 read more per run" in body
    assert f"the {1000 - body.count(chr(10) + '- ')} mildest finding(s)" in body
    assert body.endswith("\n" + MARKER)


def test_markdown_fits_however_long_each_text_is():
    long = "@ `` " * 50_000
    diff = report(
        shift(long, *(finding(subject=long, hint=long) for _ in range(3))),
        unanalysed=tuple(Unanalysed(long, f"{n}{long}") for n in range(20)),
    )
    body = diff_markdown(accept(diff, {f"{n}{long}"[:300]: "" for n in range(50)}))
    assert len(body) < 60_000
    assert "Rows may duplicate" in body
