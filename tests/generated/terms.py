"""Random expressions over the columns in scope."""

from tests.generated.syntax import Ref, is_clocked, term

TIMES = ("date", "time")

# For each type of argument: the type of the result, and its spellings.
_UNARY = {
    "int": [
        ("int", "({0} + 1) | (1 + {0})"),
        ("int", "({0} - 2)"),
        ("int", "(3 - {0})"),
        ("int", "({0} % 2)"),
        ("int", "({0} // 2)"),
        ("int", "({0} * 2)"),
        ("int", "abs({0} - 2)"),
        ("int", "nullif({0}, 2)"),
        ("int", "(6 // nullif({0}, 1))"),
        ("int", "coalesce({0}, 1) | ifnull({0}, 1)"),
        ("int", "CAST({0} AS BIGINT) | {0}::BIGINT"),
        ("float", "({0} / 2)"),
        ("text", "CAST({0} AS VARCHAR) | {0}::TEXT"),
        ("bool", "({0} > 2) | (2 < {0})"),
    ],
    "text": [
        ("text", "lower({0}) | lcase({0})"),
        ("text", "substring({0}, 1, 1) | substr({0}, 1, 1)"),
        ("text", "coalesce({0}, 'a')"),
        ("text", "({0} || '1')"),
        ("int", "TRY_CAST({0} AS INTEGER)"),
        ("int", "length({0})"),
    ],
    "bool": [("bool", "(NOT {0})"), ("int", "CAST({0} AS INTEGER)")],
    "float": [("int", "CAST({0} AS INTEGER)"), ("float", "floor({0})")],
    "date": [("int", "day({0})"), ("text", "strftime({0}, '%m')"), ("date", "last_day({0})")],
    "time": [("int", "hour({0}) | extract(hour FROM {0})"), ("time", "({0} - to_days(hour({0})))")],
}
_SHIFTS = [
    ("time", "({0} + INTERVAL 1 DAY) | ({0} + INTERVAL '24 hours') | (INTERVAL '1 day' + {0})"),
    ("time", "({0} - INTERVAL 2 HOUR) | ({0} - INTERVAL '120 minutes') | ({0} - to_hours(2))"),
    ("time", "({0} - INTERVAL 3 DAY) | ({0} - 3 * INTERVAL 1 DAY) | ({0} - '3 days'::INTERVAL)"),
    ("time", "({0} + INTERVAL 90 MINUTE) | date_add({0}, INTERVAL 90 MINUTE)"),
    ("time", "({0} + INTERVAL 1 MONTH)"),
    ("time", "({0} + INTERVAL 1 MONTH - INTERVAL 30 DAY)"),
    ("time", "date_trunc('day', {0}) | datetrunc('DAY', {0})"),
    ("time", "date_trunc('week', {0})"),
    ("date", "CAST(date_trunc('month', {0}) AS DATE) | date_trunc('month', {0})::DATE"),
]
_OF_TIME = {
    "date": [
        *_SHIFTS,
        ("date", "({0} + 1) | (1 + {0})"),
        ("date", "({0} - 2)"),
        ("date", "time_bucket(INTERVAL 2 DAY, {0})"),
        ("time", "CAST({0} AS TIMESTAMP) | {0}::TIMESTAMP"),
    ],
    "time": [
        *_SHIFTS,
        *[("date", "CAST({0} AS DATE) | {0}::DATE | date({0})")] * 4,
        ("time", "date_trunc('hour', {0})"),
        ("time", "time_bucket(INTERVAL 5 HOUR, {0})"),
        ("time", "CAST({0} AS TIMESTAMPTZ)"),
        ("time", "CAST({0} AT TIME ZONE 'Asia/Tokyo' AS TIMESTAMP)"),
    ],
    "int": [("int", "({0} + 1) | (1 + {0})"), ("int", "({0} - 2)")],
}
_BINARY = ("coalesce({0}, {1})", "greatest({0}, {1})", "least({0}, {1})", "nullif({0}, {1})")
_CONSTANTS = {
    "int": ("1", "2", "3"),
    "text": ("'a'", "'1'"),
    "bool": ("TRUE", "FALSE"),
    "float": ("1.5",),
    "date": ("DATE '2025-12-31'", "DATE '2026-01-02'"),
    "time": ("TIMESTAMP '2026-01-01 00:00:00'",),
}
_SQL_TYPES = {"int": "INT", "text": "TEXT", "time": "TIMESTAMP", "float": "DOUBLE"}
EQUAL = "{0} = {1} | {1} = {0} | NOT ({0} <> {1})"
_COMPARISONS = (
    EQUAL,
    "{0} < {1} | {1} > {0}",
    "{0} <= {1} | {1} >= {0} | NOT ({0} > {1})",
    "{0} > {1} | {1} < {0}",
    "{0} >= {1} | {1} <= {0}",
    "{0} <> {1} | {0} != {1}",
    "{0} IS NOT DISTINCT FROM {1} | {1} IS NOT DISTINCT FROM {0}",
)
_BANDS = (
    "{0} BETWEEN {1} - INTERVAL 1 DAY AND {1} | {0} <= {1} AND {0} >= {1} - INTERVAL 1 DAY",
    "{0} >= {1} AND {0} < {1} + INTERVAL 36 HOUR | {1} <= {0} AND {0} - INTERVAL 36 HOUR < {1}",
    "{0} > {1} - INTERVAL 2 DAY AND {0} < {1} + INTERVAL 1 DAY",
    "date_diff('day', {0}, {1}) BETWEEN 0 AND 2",
    "date_diff('hour', {0}, {1}) BETWEEN -2 AND 11",
    "{0}::TIMESTAMP - {1}::TIMESTAMP BETWEEN INTERVAL 0 DAY AND INTERVAL 1 DAY",
    "{0}::DATE - {1}::DATE BETWEEN -1 AND 1",
    "CAST({0} AS DATE) = CAST({1} AS DATE) | {1}::DATE = {0}::DATE",
    "date_trunc('week', {0}) = date_trunc('week', {1})",
)
_OF_ANY = (
    "min({0})",
    "max({0})",
    "any_value({0})",
    "first({0} ORDER BY {1})",
    "last({0} ORDER BY {1}, {0})",
    "max_by({0}, {1}) | arg_max({0}, {1})",
    "mode({0})",
)
_TOTALS = ("sum({0})", "sum({0})", "count({0})", "count(*) | count(1)", "count(DISTINCT {0})")
_FRAMES = (
    "",
    "",
    "ROWS BETWEEN 1 PRECEDING AND CURRENT ROW | ROWS 1 PRECEDING",
    "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
    "ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING",
    "GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW",
    "RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
    "RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW EXCLUDE CURRENT ROW",
)
_RANGES = (
    "RANGE BETWEEN {far} PRECEDING AND CURRENT ROW | RANGE {far} PRECEDING",
    "RANGE BETWEEN {near} PRECEDING AND {far} FOLLOWING",
    "RANGE BETWEEN {far} PRECEDING AND {near} PRECEDING",
    "RANGE BETWEEN {near} FOLLOWING AND {far} FOLLOWING",
    "RANGE BETWEEN {far} PRECEDING AND CURRENT ROW EXCLUDE TIES",
)
_DIRECTIONS = ("", "", "", " DESC", " NULLS FIRST", " DESC NULLS FIRST")


class Terms:
    def __init__(self, rng, scope):
        self.rng = rng
        self.scope = [value for value in scope if value.type != "other"]

    def column(self, *types):
        """Of one of these types, or else a constant."""
        fitting = [value for value in self.scope if not types or value.type in types]
        return self.rng.choice(fitting) if fitting else self.constant(types[0] if types else "int")

    def columns(self, least, most):
        return self.rng.sample(self.scope, min(len(self.scope), self.rng.randint(least, most)))

    def constant(self, type_):
        if self.rng.random() < 0.1:
            return term(type_, f"CAST(NULL AS {_SQL_TYPES.get(type_, type_)})")
        return term(type_, self.rng.choice(_CONSTANTS[type_]))

    def value(self):
        rng, column = self.rng, self.column()
        match rng.choices(
            ["column", "unary", "time", "binary", "case", "rare"], [8, 3, 2, 1, 1, 1]
        ):
            case ["unary"]:
                return term(*rng.choice(_UNARY[column.type]), column)
            case ["time"]:
                return self.time(shifts=1) or column
            case ["binary"]:
                joined = {"text": ["({0} || {1})", "concat({0}, {1})"], "int": ["({0} + {1})"]}
                template = rng.choice([*_BINARY, *joined.get(column.type, [])])
                return term(column.type, template, column, self.column(column.type))
            case ["case"]:
                template = rng.choice(
                    [
                        "CASE WHEN {0} THEN {1} ELSE {2} END | if({0}, {1}, {2})",
                        "if({0}, {1}, NULL)",
                    ]
                )
                return term(column.type, template, self.test(), column, self.column(column.type))
            case ["rare"]:
                return self.constant(column.type)
        return column

    def of_type(self, type_):
        values = (self.value() for _ in range(4))
        return next((value for value in values if value.type == type_), None) or self.column(type_)

    def time(self, shifts=0):
        """A clock, perhaps shifted or truncated."""
        clocks = [value for value in self.scope if is_clocked(value)]
        clocks = clocks or [value for value in self.scope if value.type in TIMES]
        value = self.rng.choice(clocks) if clocks else None
        for _ in range(shifts + self.rng.choice([0, 0, 0, 1]) if value else 0):
            value = term(*self.rng.choice(_OF_TIME[value.type]), value, clocked=is_clocked(value))
        return value

    def test(self, nested=True):
        rng, column = self.rng, self.column()
        constant = self.constant(column.type)
        match rng.choices(["null", "constant", "column", "in", "or", "truth"], [3, 4, 2, 1, 1, 1]):
            case ["null"]:
                present = "{0} IS NOT NULL | NOT ({0} IS NULL)"
                return term("bool", rng.choice([present, present, "{0} IS NULL"]), column)
            case ["column"]:
                return term("bool", rng.choice(_COMPARISONS), column, self.of_type(column.type))
            case ["in"]:
                template = rng.choice(
                    ["{0} IN ({1}, {2}) | ({0} = {1} OR {0} = {2})", "{0} = ANY ([{1}, {2}])"]
                )
                return term("bool", template, column, constant, self.constant(column.type))
            case ["or"] if nested:
                either = rng.choice(["({0} OR {1}) | ({1} OR {0})", "NOT ({0} AND {1})"])
                return term("bool", either, self.test(False), self.test(False))
            case ["truth"]:
                truth = rng.choice(["{0} IS TRUE", "{0} IS NOT FALSE", "coalesce({0} > 0, TRUE)"])
                return term("bool", truth, self.column("bool", "int"))
        return term("bool", rng.choice(_COMPARISONS), column, constant)

    def match(self, other):
        """A condition between this scope and another."""
        rng = self.rng
        ours, theirs = self.time(), other.time()
        if ours and theirs and rng.random() < 0.45:
            if {ours.type, theirs.type} == {"int"}:
                return term("bool", "{0} BETWEEN {1} - 1 AND {1}", theirs, ours)
            if "int" not in (ours.type, theirs.type):
                template = rng.choice([*_BANDS, *_COMPARISONS[:4], EQUAL, EQUAL, EQUAL])
                return term("bool", template, *rng.sample([ours, theirs], 2))
        theirs = other.column("int", "text") if rng.random() < 0.85 else other.value()
        either_null = "({0} = {1} OR ({0} IS NULL AND {1} IS NULL))"
        template = rng.choice([*[EQUAL] * 12, *_COMPARISONS[2::2], either_null])
        return term("bool", template, self.column(theirs.type), theirs)

    def aggregate(self):
        rng, column = self.rng, self.column()
        match rng.choices(["total", "any", "filtered", "mean", "list"], [6, 4, 1, 1, 1]):
            case ["any"]:
                return term(column.type, rng.choice(_OF_ANY), column, self.column())
            case ["filtered"]:
                return term("int", "sum({0}) FILTER (WHERE {1})", self.column("int"), self.test())
            case ["mean"]:
                return term("float", rng.choice(["avg({0})", "median({0})"]), self.column("int"))
            case ["list"]:
                order = rng.choice(["", " ORDER BY {0}", " ORDER BY {1}"])
                template = f"string_agg({{0}}, ','{order})"
                return term("text", template, self.column("text"), self.column())
        return term("int", rng.choice(_TOTALS), self.column("int"))

    def window(self):
        rng, column = self.rng, self.column()
        partition = self.columns(0, 2)
        time = self.time()
        if time and rng.random() < 0.3:
            partition.append(time)
        order, frames = self.columns(0, 2), _FRAMES
        if time and rng.random() < 0.6:
            order = [time]
            near, far = ("1", "2") if time.type == "int" else ("INTERVAL 2 HOUR", "INTERVAL 2 DAY")
            frames = [*(frame.format(near=near, far=far) for frame in _RANGES), ""]
        args = [column, self.column("int"), *partition, *order]
        slots = [f"{{{index}}}" for index in range(2, len(args))]
        over = "PARTITION BY " + ", ".join(slots[: len(partition)]) if partition else ""
        if order:
            keys = (slot + rng.choice(_DIRECTIONS) for slot in slots[len(partition) :])
            over += " ORDER BY " + ", ".join(keys)
        frame = rng.choice(frames) if order else ""
        type_, call = rng.choice(
            [
                *[("int", "sum({1})"), ("int", "count(*)"), (column.type, "max({0})")] * 2,
                *[("int", f"{rank}()") for rank in ("row_number", "rank", "dense_rank")],
                *[(column.type, f"{pick}({{0}})") for pick in ("first_value", "last_value")],
                *[(column.type, f"{offset}({{0}})") for offset in ("lag", "lead")],
                ("int", "ntile(2)"),
                ("float", "percent_rank()"),
            ]
        )
        if call.startswith(("lag", "lead")) and frame.startswith("RANGE"):
            return _framed_lag(column, partition, time) if order == [time] else column
        spellings = " | ".join(f"{call} OVER ({over} {one})" for one in frame.split(" | "))
        return term(type_, spellings, *args)


def _framed_lag(value, partition, time):
    """DuckDB ignores the frame of a LAG, and smelt compiles it in."""
    gap = "2" if time.type == "int" else "INTERVAL 2 DAY"
    slots = ", ".join(f"{{{index + 2}}}" for index in range(len(partition)))
    over = f"{'PARTITION BY ' * bool(partition)}{slots} ORDER BY {{1}}"
    written = f"lag({{0}}) OVER ({over} RANGE BETWEEN {gap} PRECEDING AND CURRENT ROW)"
    within = f"lag({{1}}) OVER ({over}) >= {{1}} - {gap}"
    compiled = f"CASE WHEN {within} THEN lag({{0}}) OVER ({over}) END"
    return term(value.type, written, value, time, *partition, compiled=compiled)


def name_of(value):
    """The name of the first column that a value reads."""
    if isinstance(value, Ref):
        return value.field.name
    return next(filter(None, map(name_of, getattr(value, "args", ()))), "")
