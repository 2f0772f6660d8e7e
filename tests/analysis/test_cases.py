"""SQL in, facts out. Each case is also run, and all that smelt claims of it is held to the rows.

The cases are model-labelled. In `sql`, `@events` is a source of `tests/generated/sources.py`, and
`@up` is the view that the case gives as `up`. A case states any of:

keys, lax_keys      all of them, as lists of columns
not_null            all the columns that are never NULL
volatile            all the columns that are not Clean, with their level; `rows` is the rows' own
reach               for a column, each input's `[hours before, hours after]` a day, or the obstacle
lineage             for a column, all the `input.column` that it is computed from
repeated            all the sources whose rows can repeat
additive, deciding  all such inputs
inputs              all that are read
gap                 words from what smelt admits that it cannot follow. Otherwise there is none
runs: false         DuckDB alone cannot run it
"""

import random
import re
from pathlib import Path

import pytest
import yaml

from smelt.analysis.timeline import DAYS, HOUR, margins_around
from smelt.project.names import short_name
from tests.generated.claims import Claims
from tests.generated.projects import analysed, load
from tests.generated.warehouse import Warehouse

DATA_SETS = range(2)

CASES = [
    pytest.param(case, id=f"{path.stem}/{name}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.yml"))
    for name, case in yaml.load(path.read_bytes(), yaml.CSafeLoader).items()
]


@pytest.mark.parametrize("case", CASES)
def test_the_facts_are_as_stated_and_hold(case):
    expected = dict(case)
    texts = {name: _addressed(expected.pop(name)) for name in ("up", "sql") if name in expected}
    workspace = analysed(load(texts))

    derived = workspace["sql"]

    assert derived.errors == ()
    assert (gap := expected.pop("gap", "")) in derived.gap and bool(gap) == bool(derived.gap)
    for seed in DATA_SETS if expected.pop("runs", True) and derived.profile else ():
        claims = Claims(workspace, Warehouse(seed).add(texts), "sql", random.Random(seed))
        judged = (*claims.of_rows(), *claims.of_changes())
        assert [(kind, what) for kind, what, holds in judged if not holds] == []
    found = {name: _VIEWS[name](derived.profile.facts, expected[name]) for name in expected}
    assert found == expected


def _addressed(sql):
    return re.sub(r"@(\w+)", r"smelt.sources.\1", sql.replace("@up", "smelt.up"))


def _volatile(facts, _):
    levels = {"rows": facts.row_volatility, **{c.name: c.volatility for c in facts.columns}}
    return {name: str(one.level) for name, one in levels.items() if one.level}


def _reach(facts, columns):
    def described(reach):
        if reach.obstacle:
            return reach.obstacle.kind
        margins = zip(*(margins_around(span, DAYS) for _, span in reach.spans), strict=True)
        return [round(max(margin) / HOUR) for margin in margins]

    reaches = dict(facts.reach)
    return {name: {short_name(r.input): described(r) for r in reaches[name]} for name in columns}


def _lineage(facts, columns):
    return {
        name: sorted(f"{short_name(input)}.{read}" for input, read in facts.column(name).lineage)
        for name in columns
    }


def _short(names):
    return sorted(map(short_name, set(names)))


_VIEWS = {
    "keys": lambda facts, _: list(map(list, facts.keys)),
    "lax_keys": lambda facts, _: list(map(list, facts.lax_keys)),
    "not_null": lambda facts, _: [c.name for c in facts.columns if not c.nullable],
    "volatile": _volatile,
    "reach": _reach,
    "lineage": _lineage,
    "repeated": lambda facts, _: _short(o.origin for o in facts.occurrences if o.multipliers),
    "additive": lambda facts, _: _short(facts.additive),
    "deciding": lambda facts, _: _short(facts.deciding),
    "inputs": lambda facts, _: _short(facts.inputs),
}
