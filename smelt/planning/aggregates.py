"""The aggregates that fold: the state that each keeps, and how two states combine.

In the templates, `{0}` and `{1}` are the call's arguments, `{old}` and `{new}` are this part's
stored and incoming values, and `{old_n}` is another part's. A missing value never erases one.
"""

from typing import NamedTuple

from smelt.analysis.grouping import Grouping
from smelt.analysis.relations import Aggregation


class Part(NamedTuple):
    name: str
    of_rows: str
    """An aggregate call over a batch of rows."""
    combined: str


class Family(NamedTuple):
    name: str
    combiner: str
    parts: tuple[Part, ...]
    presentation: str = "{value}"
    rerun_safe: bool = True
    any_order: bool = True


def _skipping_nulls(operation: str) -> str:
    return f"COALESCE({operation}, {{old}}, {{new}})"


_ADD = _skipping_nulls("{old} + {new}")


def _additive(call: str, combiner: str, combined: str = _ADD) -> Family:
    return Family("additive", combiner, (Part("value", call, combined),), rerun_safe=False)


def _extremal(function: str, combiner: str, operation: str) -> Family:
    part = Part("value", f"{function}({{0}})", _skipping_nulls(operation))
    return Family("extremal", combiner, (part,))


def _overwrite(best: str, combiner: str, beats: str) -> Family:
    """DuckDB's MAX_BY passes over rows whose value is NULL, so the stored order must too."""
    wins = f"{{old_o}} IS NULL OR {{new_o}} {beats} {{old_o}}"
    newer = f"CASE WHEN {wins} THEN {{new}} ELSE {{old}} END"
    parts = (
        Part("v", f"{best}_BY({{0}}, {{1}})", newer),
        Part("o", f"{best}(CASE WHEN {{0}} IS NOT NULL THEN {{1}} END)", newer),
    )
    return Family("order-monotone overwrite", combiner, parts, "{v}", any_order=False)


def _spread(combiner: str, presentation: str) -> Family:
    """Count, mean and squared deviation (Chan et al.): sums of squares would lose precision."""
    step, total = "({new_mean} - {old_mean})", "CAST({old_n} + {new_n} AS DOUBLE)"
    parts = (
        Part("n", "COUNT({0})", _ADD),
        Part(
            "mean",
            "AVG(CAST({0} AS DOUBLE))",
            _skipping_nulls(f"{{old}} + {step} * {{new_n}} / {total}"),
        ),
        Part(
            "m2",
            "REGR_SXX({0}, {0})",
            _skipping_nulls(
                f"{{old}} + {{new}} + {step} * {step} * {{old_n}} * {{new_n}} / {total}"
            ),
        ),
    )
    return Family("decomposed", combiner, parts, presentation, rerun_safe=False)


_SAMPLE, _POPULATION = "{m2} / NULLIF({n} - 1, 0)", "{m2} / NULLIF({n}, 0)"
FAMILIES = {
    "sum": _additive("SUM({0})", "Sum"),
    "count": _additive("COUNT({0})", "Count"),
    "count_if": _additive("COUNT_IF({0})", "Count"),
    "bit_xor": _additive("BIT_XOR({0})", "BitXor", _skipping_nulls("XOR({old}, {new})")),
    "min": _extremal("MIN", "Min", "LEAST({old}, {new})"),
    "max": _extremal("MAX", "Max", "GREATEST({old}, {new})"),
    "bool_and": _extremal("BOOL_AND", "BoolAnd", "{old} AND {new}"),
    "bool_or": _extremal("BOOL_OR", "BoolOr", "{old} OR {new}"),
    "bit_and": _extremal("BIT_AND", "BitAnd", "{old} & {new}"),
    "bit_or": _extremal("BIT_OR", "BitOr", "{old} | {new}"),
    "max_by": _overwrite("MAX", "MaxBy", ">"),
    "min_by": _overwrite("MIN", "MinBy", "<"),
    "any_value": Family(
        "once-write", "AnyValue", (Part("value", "ANY_VALUE({0})", "COALESCE({old}, {new})"),)
    ),
    "avg": Family(
        "decomposed",
        "Avg",
        (Part("sum", "SUM({0})", _ADD), Part("count", "COUNT({0})", _ADD)),
        "{sum} / {count}",
        rerun_safe=False,
    ),
    "var_samp": _spread("VarSamp", _SAMPLE),
    "var_pop": _spread("VarPop", _POPULATION),
    "stddev_samp": _spread("StddevSamp", f"SQRT({_SAMPLE})"),
    "stddev_pop": _spread("StddevPop", f"SQRT({_POPULATION})"),
}


def family_of(call: Aggregation) -> Family | None:
    """None for a holistic aggregate, which needs all of a group's rows at once."""
    family = FAMILIES.get(call.function)
    if family is None or call.order or (call.distinct and family.name != "extremal"):
        return None
    arguments = 2 if "{1}" in family.parts[0].of_rows else 1
    if len(call.args) > arguments:  # MAX(x, 3) is a list.
        return None
    numeric = all(
        arg.family not in ("date", "timestamp", "interval", "uuid", "other") for arg in call.args
    )
    return family if numeric or family.name != "decomposed" else None


def discriminants_of(grouping: Grouping | None) -> dict[str, dict[str, bool | str]]:
    """The algebra of each column that is one aggregate and nothing more."""
    measures = grouping.measures if grouping else ()
    return {m.name: _discriminants(m.aggregations[0]) for m in measures if m.direct}


def _discriminants(call: Aggregation) -> dict[str, bool | str]:
    """An aggregate's algebra. `needs_inverse` means that a row cannot be taken out again."""
    kind = family.name if (family := family_of(call)) else "holistic"
    monotone = {"min": "Value", "max": "Value", "min_by": "Order", "max_by": "Order"}
    return {
        "is_monoid": kind in ("additive", "extremal"),
        "needs_inverse": kind == "extremal",
        "decomposable": kind == "decomposed",
        "monotone": monotone.get(call.function, "None") if family else "None",
    }
