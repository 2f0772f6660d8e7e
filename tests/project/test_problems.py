"""Each case in cases/*.yml lists files, then every diagnostic that they give, in order.

An expectation is `Code file:line words`, where the words appear in the message or the remedy.
"""

from pathlib import Path

import pytest
import yaml

from smelt.diagnostics import SmeltError

CASES = {
    f"{path.stem}: {name}": case
    for path in sorted((Path(__file__).parent / "cases").glob("*.yml"))
    for name, case in yaml.safe_load(path.read_text(encoding="utf-8")).items()
}


@pytest.mark.parametrize("name", CASES)
def test_case(name, load):
    files = dict(CASES[name])
    expected = files.pop("expect")
    try:
        found = load(files).diagnostics()
    except SmeltError as error:
        found = error.diagnostics
    expected = [
        line.split(" ", 2) for line in ([expected] if isinstance(expected, str) else expected)
    ]
    assert [[d.code, str(d.location)] for d in found] == [line[:2] for line in expected], found
    for diagnostic, (*_, words) in zip(found, expected, strict=True):
        assert words in str(diagnostic)
        assert diagnostic.remedy
