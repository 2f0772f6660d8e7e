"""Each case in `cases/` is a model over `tests/support/shop`, and the plan that it must get.

    settings, sql   The model `m`. `refresh: incremental` is implied.
    files           Changes to other files, as `write_files` takes them, relative to `models/`.

The other keys are expected values, as `_summary` writes them. `refusals` and `errors` are always
compared, and the rest only where given.
"""

import shutil
from pathlib import Path

import pytest
import yaml

from smelt.planning.bounds import batch_safety, bound_in_words
from smelt.planning.contracts import contract_point
from smelt.planning.folds import hidden_states, postures_of
from smelt.planning.interfaces import interface_of
from smelt.planning.locality import key_locality
from smelt.planning.scans import scan_of
from smelt.planning.window import parse_period
from smelt.project.loader import Project
from smelt.project.names import short_name
from smelt.project.tree import DirectoryTree
from smelt.workspace.workspace import Workspace
from tests.support.repo import SHOP, write_files

CASES = {
    f"{path.stem}/{name}": case
    for path in sorted(Path(__file__).with_name("cases").glob("*.yml"))
    for name, case in yaml.load(path.read_bytes(), yaml.CSafeLoader)["cases"].items()
}


@pytest.mark.parametrize("name", CASES)
def test_the_plan(name, tmp_path):
    expected = {"refusals": [], "errors": []} | CASES[name]
    settings = {"refresh": "incremental"} | expected.pop("settings")
    model = f"---\n{yaml.safe_dump(settings)}---\n{expected.pop('sql')}"
    shutil.copytree(SHOP, tmp_path, dirs_exist_ok=True)
    write_files(tmp_path / "models", {"m.sql": model} | expected.pop("files", {}))

    derived = Workspace(Project(DirectoryTree(tmp_path)))["m"]

    found = {"refusals": [], "errors": [error.code for error in derived.errors]}
    if derived.profile:
        found |= _summary(derived.profile, expected.get("scans", {}))
    assert {key: found.get(key) for key in expected} == expected


def _summary(profile, periods):
    postures, locality = postures_of(profile), key_locality(profile)
    cells = [cell for cell in profile.cells if cell.trigger.input]
    return {
        "cells": [_cell(cell) for cell in cells],
        "variants": [cell.write_variant for cell in cells],
        "deferrals": [str(contract_point(profile, cell).deferral) for cell in cells],
        "bounds": {short_name(name): bound_in_words(b) for name, b in profile.bounds.items()},
        "batches": batch_safety(profile.bounds.values()),
        "scans": {
            period: [str(scan_of(profile, name, parse_period(period))) for name in profile.bounds]
            for period in periods
        },
        "refusals": [r.code + ("" if r.stops_run else " (caveat)") for r in profile.refusals],
        "warnings": [warning.code for warning in profile.warnings],
        "retention": [kept.verdict for kept in profile.retention],
        "probes": [f"{p.code} {short_name(p.input)}".strip() for p in profile.probes],
        "postures": {
            "shape": postures.run_shape,
            "rerun": postures.rerun_tolerant.holds,
            "any_order": postures.order_independent.holds,
        },
        "state": [name for state in hidden_states(profile) for name in state.columns.values()],
        "route": locality and locality.route,
        "emits": interface_of(profile).signature.shape,
    }


def _cell(cell):
    words = [cell.trigger.kind, cell.trigger.source, cell.group, cell.technique]
    if cell.state_downgrade:
        words.append(f"for {cell.state_downgrade.original}")
    return " ".join([*words, "anywhere"] if cell.not_local else words)
