"""Whether a change loosens the gate that judges it. GitHub runs a pull request's own workflows."""

import re
from itertools import zip_longest
from typing import get_args

from smelt.diff.gate import FailOn

WORKFLOWS = ".github/workflows"

_STRICTNESS = {level: rank for rank, level in enumerate((None, *get_args(FailOn)))}
_GATE = re.compile(r"""^([-+])[^#\n]*\bfail-on["':= ]+(risk|downgrade|any)\b""", re.MULTILINE)


def loosened_gate(patch: str) -> str | None:
    """The strictest `fail-on` that a patch takes away, with none as strict in its place."""
    found = sorted(_GATE.findall(patch), key=lambda gate: -_STRICTNESS[gate[1]])
    removed, added = ([level for sign, level in found if sign == side] for side in "-+")
    pairs = zip_longest(removed, added)
    return next((old for old, new in pairs if _STRICTNESS[new] < _STRICTNESS[old]), None)
