"""Markdown templates, and fitting what they produce into a comment."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cache

import jinja2

from smelt.render import diff_phrases, escaping
from smelt.render.diff_witness import witness_lines

LIMIT = 60_000
"""Characters. GitHub refuses a comment at about 65,536."""


def render(template: str, **values: object) -> str:
    """Fill a template from `templates/`, leaving no final newline."""
    return _environment().get_template(template).render(values).rstrip()


def fit(body: Callable[[int], str], most_detail: int, limit: int = LIMIT) -> str:
    """The fullest body under the limit, given one that grows with its level of detail."""
    body = cache(body)
    # Double the detail until it is too much, so the work follows the limit and not the report.
    ceiling = min(128, most_detail)
    while len(body(ceiling)) < limit:
        if ceiling == most_detail:
            return body(ceiling)
        ceiling = min(ceiling * 2, most_detail)
    too_long = bisect_right(range(ceiling), limit - 1, key=lambda detail: len(body(detail)))
    return body(max(too_long - 1, 0))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("smelt.templates", ""),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(prose=escaping.prose, code=escaping.code, cell=escaping.cell)
    environment.filters.update(html=escaping.html, fenced=escaping.fenced)
    environment.globals.update(phrases=diff_phrases, witness_lines=witness_lines)
    return environment
