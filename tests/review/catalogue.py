"""The review cases in `cases/`: edits to `tests/support/shop`, and what a reviewer must be told.

The cases are model-labelled. `test_truth.py` checks the labels against DuckDB, without smelt.

before, after   Changes to files under `models/`, as `write_files` takes them. `before` is
                committed; `after` stays in the working tree.
truth           What DuckDB shows on random rows:
    same, differs: MODEL                 its rows, between the two versions
    unique, duplicates: [MODEL, COL...]  the columns identify rows before; and after, or not
    broken: [MODEL...]                   exactly these do not bind after
    was_broken: [MODEL...]               exactly these did not bind before
expect          `quiet` (no model shifts), `no_downgrade`, or a list of claims about a `model`:
    severity, kind   it has such a story (`a|b` is either); `severity: none` is no risk or cost
    at, says         text on the line that the story points to; text in its sentence
    cause, of        why it shifted; `of` alone implies `downstream`
    shifted: false   it is not listed at all
unanalysed      Models that the report must admit it could not analyse.
"""

from dataclasses import dataclass, field
from pathlib import Path

import pytest
import yaml


@dataclass(frozen=True)
class Case:
    name: str
    before: dict
    after: dict
    expect: str | list
    truth: dict = field(default_factory=dict)
    unanalysed: list = field(default_factory=list)


def _cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.yml")):
        for keys in yaml.load(path.read_bytes(), yaml.CSafeLoader)["cases"]:
            yield pytest.param(Case(**keys), id=f"{path.stem}/{keys['name']}")


_CASES = list(_cases())
# DuckDB alone cannot read these. tests/project holds their expansions to SQL written by hand.
_EXPANDED = [case for case in _CASES if case.id.startswith(("functions/", "generators/"))]

CASES = {case.id: case.values[0] for case in _CASES}
every_case = pytest.mark.parametrize("case", _CASES)
every_expanded_case = pytest.mark.parametrize("case", _EXPANDED)
every_plain_case = pytest.mark.parametrize("case", [c for c in _CASES if c not in _EXPANDED])
