"""Names for values that mean the same in every model, so that conditions can pass between them."""

from collections.abc import Iterable
from hashlib import blake2b

from smelt.analysis.equalities import is_exact_cast
from smelt.analysis.lineage import Lineage
from smelt.analysis.relations import Output
from smelt.analysis.scalars import Call, Column, Scalar

_OR = "|"
_MOST = 16


def global_name(relation: str, column: str) -> str:
    return f"{relation}.{column.lower()}"


def split_name(name: str) -> tuple[str, str]:
    """Its relation and its column. A formula or a constant has neither."""
    relation, _, column = name.rpartition(".")
    return relation, column if relation else ""


def can_be_same(one: str, other: str) -> bool:
    """A column of a UNION ALL has the name that it has in each arm."""
    return not set(one.split(_OR)).isdisjoint(other.split(_OR))


class GlobalNames:
    """A copy has the name of the column that it copies. A formula has a digest of its parts."""

    def __init__(self, lineage: Lineage) -> None:
        self._lineage = lineage
        self._known: dict[Column, str] = {}

    def of(self, value: Scalar) -> str:
        if isinstance(value, Column):
            if value not in self._known:
                self._known[value] = _either(map(self._of_original, _originals(value)))
            return self._known[value]
        return _either(map(self._of_original, _originals(value)))

    def exported(self, model: str, output: Output) -> str:
        """A formula goes by its column's name, so that an edit to it stays in its model."""
        return _either(
            global_name(model, output.name) if isinstance(one, Call) else self._of_original(one)
            for one in _originals(output.column)
        )

    def _of_original(self, value: Scalar) -> str:
        if isinstance(value, Column):
            _, facts = self._lineage.inputs.get(value, (None, None))
            return facts.global_name if facts else ""
        parts = (value.name, *map(self.of, value.args)) if isinstance(value, Call) else value.value
        return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def _originals(value: Scalar) -> list[Scalar]:
    """The input columns, constants and formulas that a value is a copy of."""
    match value:
        case Column(formula=formula) if formula is not None:
            return _originals(formula)
        case Call("union", arms):
            return [original for arm in arms for original in _originals(arm)]
        case Call("cast", (inner, _)) if is_exact_cast(value):
            return _originals(inner)
    return [value]


def _either(names: Iterable[str]) -> str:
    first, *others = names
    if not others:
        return first
    return _OR.join(sorted({part for name in (first, *others) for part in name.split(_OR)})[:_MOST])
