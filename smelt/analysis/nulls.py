"""How NULL passes through a scalar."""

from collections.abc import Set

from smelt.analysis import functions
from smelt.analysis.scalars import Call, Column, Constant, Scalar, reads_of

_NOTHING: frozenset[Column] = frozenset()


def never_null(value: Scalar, present: Set[Column]) -> bool:
    """Whether a value is never NULL in rows where the `present` columns are not."""
    if isinstance(value, Column):
        return value in present
    if isinstance(value, Constant):
        return value.value is not None
    name, args = value.name, value.args
    if name in functions.FIRST_PRESENT:
        return any(never_null(arg, present) for arg in args)
    if name == "case":
        return all(never_null(arg, present) for arg in (*args[1::2], args[-1]))
    if name == "cast" and args[0].family in (None, "other"):
        return False  # A JSON null casts to NULL.
    if name in functions.TOTAL or name in ("and", "or", "in"):
        return all(never_null(arg, present) for arg in args)
    if name in ("div", "intdiv", "mod"):
        divisor = args[1]
        return (
            never_null(args[0], present) and isinstance(divisor, Constant) and bool(divisor.value)
        )
    return name in functions.NEVER_NULL


def null_with(value: Scalar) -> frozenset[Column]:
    """The columns whose NULL makes this value NULL."""
    if isinstance(value, Call):
        strict = value.args if value.name in functions.STRICT else ()
        return _NOTHING.union(*map(null_with, value.args[:1] if value.name == "in" else strict))
    return reads_of(value)


def rejected_nulls(condition: Scalar) -> frozenset[Column]:
    """The columns that are not NULL in any row that meets a condition."""
    match condition:
        case Call("and", parts):
            return _NOTHING.union(*map(rejected_nulls, parts))
        case Call("or", parts):
            return frozenset.intersection(*map(rejected_nulls, parts))
        case Call("not", (Call("isnull", (value,)),)) | Call("is", (value, Constant(bool()))):
            return null_with(value)
    return null_with(condition)
