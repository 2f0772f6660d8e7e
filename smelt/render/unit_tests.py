"""The verdicts of unit tests, as text, JSON and JUnit XML."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from xml.etree import ElementTree

from smelt.diff.report import Json
from smelt.project.tokens import string_literal
from smelt.render.escaping import plain
from smelt.render.terminal import aligned
from smelt.runner.unit_tests import Verdict
from smelt.runner.unit_tests.comparison import Mismatch, Values

_SIGNS = {"same": " ", "missing": "-", "unexpected": "+"}
_MOST_ROWS = 20  # of each sign


def verdict_text(verdict: Verdict, seed: int) -> str:
    title = f"{'PASS' if verdict.passed else 'FAIL'}  {verdict.name}  ({verdict.location})"
    return "\n".join([plain(title), *(f"  {line}" for line in _details(verdict, seed))])


def totals_text(verdicts: Sequence[Verdict]) -> str:
    passed = sum(verdict.passed for verdict in verdicts)
    return f"{passed} passed, {len(verdicts) - passed} failed" if verdicts else "No tests to run."


def verdicts_json(verdicts: Sequence[Verdict], seed: int) -> Json:
    passed = sum(verdict.passed for verdict in verdicts)
    results = [
        {
            "name": verdict.name,
            "status": "pass" if verdict.passed else "error" if verdict.errors else "fail",
            "location": verdict.location.as_json(),
            "duration_ms": round(verdict.seconds * 1000),
            "message": "\n".join(_details(verdict, seed)),
        }
        for verdict in verdicts
    ]
    return {"results": results, "passed": passed, "failed": len(results) - passed, "seed": seed}


def junit_xml(project: str, verdicts: Sequence[Verdict], seed: int) -> bytes:
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites,
        "testsuite",
        name=plain(project),
        tests=str(len(verdicts)),
        failures=str(sum(verdict.mismatch is not None for verdict in verdicts)),
        errors=str(sum(bool(verdict.errors) for verdict in verdicts)),
        time=f"{sum(verdict.seconds for verdict in verdicts):.3f}",
    )
    for verdict in verdicts:
        file, line = plain(verdict.location.file), str(verdict.location.line)
        attributes = {"name": plain(verdict.name), "classname": file, "file": file, "line": line}
        case = ElementTree.SubElement(suite, "testcase", attributes, time=f"{verdict.seconds:.3f}")
        if details := list(_details(verdict, seed)):
            tag = "error" if verdict.errors else "failure"
            ElementTree.SubElement(case, tag, message=details[0]).text = "\n".join(details)
    ElementTree.indent(suites)
    return bytes(ElementTree.tostring(suites, "utf-8", xml_declaration=True))


def _details(verdict: Verdict, seed: int) -> Iterator[str]:
    yield from map(str, verdict.errors)
    if verdict.mismatch:
        yield from _row_diff(verdict.mismatch)
    if verdict.mismatch and verdict.invented:
        yield plain(f"Left out, and so random (--seed {seed}): {', '.join(verdict.invented)}")


def _row_diff(mismatch: Mismatch) -> Iterator[str]:
    counts = dict.fromkeys(_SIGNS, 0)
    table = [[" ", *map(plain, mismatch.columns)]]
    for state, values in mismatch.lines:
        counts[state] += 1
        if counts[state] <= _MOST_ROWS:
            table.append([_SIGNS[state], *(_cell(values, name) for name in mismatch.columns)])
    if mismatch.only_order:
        yield "The rows are right, but not in the expected (-) order."
    else:
        yield f"{counts['missing']} row(s) missing (-), {counts['unexpected']} unexpected (+)."
    yield from aligned(table)
    if hidden := len(mismatch.lines) - len(table) + 1:
        yield f"and {hidden} more"


def _cell(values: Values, name: str) -> str:
    match value := values.get(name, ...):
        case None:
            return "NULL"
        case bool():
            return str(value).lower()
        case str():
            return plain(repr(value) if not value.isprintable() else string_literal(value))
        case datetime():
            return str(value).removesuffix(" 00:00:00")
    return "any" if value is ... else plain(str(value))
