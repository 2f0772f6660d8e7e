"""sqlglot's tree, lowered once to the relational tree. Here is where spellings become equal."""

from smelt.analysis.lowering.queries import lower
from smelt.analysis.lowering.scope import Unsupported, distinct_names

__all__ = ["Unsupported", "distinct_names", "lower"]
