"""All that can be said of a query that smelt cannot follow: the worst of everything."""

from collections.abc import Mapping
from functools import reduce
from operator import or_

from sqlglot.tokenizer_core import TokenType

from smelt.analysis.determinism import of_words
from smelt.analysis.facts import CLEAN, ColumnFacts, Facts, Obstacle, Occurrence, Reach
from smelt.analysis.functions import family_of_type
from smelt.analysis.global_names import global_name
from smelt.analysis.query import Query


def opaque_facts(
    model: str,
    query: Query,
    columns: list[tuple[str, str]],
    inputs: Mapping[str, tuple[str, Facts]],
) -> Facts:
    read = [facts for _, facts in inputs.values()]
    stored: frozenset[str] = frozenset().union(*(facts.inputs for facts in read))
    at = query.first_line
    volatility = reduce(
        or_,
        [
            *(column.volatility for facts in read for column in facts.columns),
            *(facts.row_volatility for facts in read),
            of_words(query),
        ],
        CLEAN,
    )
    collated = any(token.token_type is TokenType.COLLATE for token in query.tokens) or any(
        column.collated for facts in read for column in facts.columns
    )
    obstacle = Obstacle("unbounded", "smelt cannot follow this query", at)
    everything = tuple(Reach(name, (), obstacle) for name in sorted(stored))
    origins = frozenset([model])
    lineage = frozenset((name, c.name) for name, facts in inputs.values() for c in facts.columns)
    return Facts(
        tuple(
            ColumnFacts(
                name,
                type_,
                collated=collated and family_of_type(type_) == "text",
                volatility=volatility,
                origins=origins,
                global_name=global_name(model, name),
                depends_on=stored,
                lineage=lineage,
                location=at,
            )
            for name, type_ in columns
        ),
        occurrences=(Occurrence(model, frozenset(name for name, _ in columns)),),
        row_volatility=volatility,
        inputs=stored,
        deciding=stored,
        reach=tuple(
            (name, everything)
            for name, type_ in columns
            if family_of_type(type_) in ("date", "timestamp", "integer")
        ),
        read_at=tuple(
            (name, reference.location)
            for reference in query.references
            for name in inputs[reference.address][1].inputs
        ),
    )
