"""Annotations are checked by DuckDB, which alone knows the type of an argument where it stands.

A second copy of the query, which is bound and never run, wraps each annotated value in an
expression that binds only if the value's type fits. The error then names the guard and the type.
"""

import re
from typing import NamedTuple

from smelt.diagnostics import Diagnostic, Location
from smelt.project.annotations import Annotation
from smelt.project.columns import INTEGER_RANGES
from smelt.project.functions import sql_type
from smelt.project.tokens import string_literal
from smelt.workspace.expansion.spliced import Spliced

_FAILED = re.compile(r'smelt guard (\d+) (.*?)"? in struct', re.IGNORECASE)
_INTEGER = "U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|BIGNUM"
_NUMBER = rf"{_INTEGER}|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)"
_MOMENT = "DATE|TIMESTAMP[A-Z_ ]*"
_FAMILIES = {
    **dict.fromkeys(["FLOAT", "DOUBLE", "DECIMAL", "NUMERIC"], _NUMBER),
    **dict.fromkeys(["DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE"], _MOMENT),
    **dict.fromkeys(["LIST", "ARRAY"], r".*\]"),
    "VARCHAR": r"VARCHAR|JSON|UUID|ENUM\(.*\)",
    "BOOLEAN": "BOOLEAN",
    "INTERVAL": "INTERVAL",
    "STRUCT": r"STRUCT\(.*\)",
    "MAP": r"MAP\(.*\)",
}


class Claim(NamedTuple):
    code: str
    subject: str
    annotation: Annotation
    declared: Location


class Guards:
    def __init__(self) -> None:
        # Equal values get equal guards, so that a select item still matches its GROUP BY.
        self._numbers: dict[tuple[Claim, str], int] = {}
        self._places: list[tuple[Claim, Location]] = []

    def wrap(self, value: Spliced, claim: Claim, at: Location, *, is_table: bool) -> Spliced:
        pattern = _pattern(claim.annotation, value, exact=claim.code == "ArgTypeMismatch")
        if not pattern:
            return value
        number = self._numbers.setdefault((claim, value.text), len(self._places))
        self._places.append((claim, at))
        fits = " AND ".join(
            f"regexp_full_match(typeof(v), {string_literal(p)}, 'i')" for p in pattern
        )
        key = f"CASE WHEN {fits} THEN 'ok' ELSE 'smelt guard {number} ' || typeof(v) END"
        test = f"struct_extract({{'ok': v}}, {key})"
        if is_table:
            return Spliced("(SELECT * FROM (FROM ", value, f") AS v WHERE {test} IS NULL)")
        return Spliced("list_extract(list_transform([", value, f"], lambda v: {test}), 1)")

    def failure(self, error: Diagnostic) -> Diagnostic | None:
        if not (failed := _FAILED.search(error.message)):
            return None
        claim, at = self._places[int(failed[1])]
        found = failed[2].replace('""', '"')
        message = f"{claim.subject} must be {claim.annotation}, and is {found}"
        return Diagnostic(claim.code, message, at, f"cast it, or edit {claim.declared}")


def is_checked(annotation: Annotation | None) -> bool:
    return bool(annotation and annotation.of and annotation.kind.endswith("expr"))


def _pattern(annotation: Annotation, value: Spliced, *, exact: bool) -> list[str]:
    """What the name of a fitting type matches. A bare NULL fits anything."""
    type_ = annotation.of[0]
    if annotation.kind == "tableexpr":
        return [
            rf'STRUCT\((.*, )?"?{re.escape(name)}"? ({_family(column, exact) or ".*"}|"NULL")[,)].*'
            for name, column in type_.fields
        ]
    family, tokens = _family(type_, exact), value.tokens
    is_quoted = len(tokens.all) == 1 and tokens[0].kind == "string"
    if not family or (is_quoted and family in (_MOMENT, "INTERVAL")):
        return []
    return [f'{family}|"NULL"']


def _family(type_: Annotation, exact: bool) -> str | None:
    """Of a result, any number will do, since `/` and most functions give a DOUBLE."""
    name = sql_type(type_) or type_.kind.upper()
    if name in INTEGER_RANGES:
        return _INTEGER if exact else _NUMBER
    return _FAMILIES.get("LIST" if name.endswith("]") else name.partition("(")[0])
