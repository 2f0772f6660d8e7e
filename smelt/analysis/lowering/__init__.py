"""sqlglot's tree, lowered once to the relational tree. Here is where spellings become equal."""

from smelt.analysis.lowering.queries import lower
from smelt.analysis.lowering.scope import Unsupported

__all__ = ["Unsupported", "lower"]
