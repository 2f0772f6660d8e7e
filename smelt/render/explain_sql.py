"""The statements of a cell, as text and as JSON."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from smelt.diff.report import Json
from smelt.planning.profile import Cell, Technique
from smelt.statements.preview import CellSql

SqlByCell: TypeAlias = Mapping[Cell, CellSql]


def sql_json(found: CellSql) -> dict[str, Json]:
    previews = [
        {
            "technique": preview.technique.value,
            "transactional": len(preview.statements) > 1,
            "statements": [{"sql": statement} for statement in preview.statements],
            "admissibility": {"verdict": preview.verdict}
            | ({"reason": preview.reason} if preview.reason else {}),
        }
        for preview in found.previews
    ]
    group = 0 if len(found.statements) > 1 else None
    return {
        "statements": [{"sql": sql, "transactional_group": group} for sql in found.statements],
        **({"no_statements_reason": found.why_none} if found.why_none else {}),
        "technique_previews": previews,
    }


def sql_lines(found: CellSql, technique: Technique | None) -> Iterator[str]:
    """The admitted statements, or with a technique, its preview."""
    if technique is None:
        yield f"statements: (none: {found.why_none})" if found.why_none else "statements:"
        statements = found.statements
    else:
        preview = next(one for one in found.previews if one.technique is technique)
        verdict = preview.verdict.title().replace("_", "")
        yield f"{technique} preview: {verdict}" + (f" ({preview.reason})" if preview.reason else "")
        statements = preview.statements
    for statement in ["BEGIN", *statements, "COMMIT"] if len(statements) > 1 else statements:
        yield from (f"  {line}" for line in f"{statement};".splitlines())
