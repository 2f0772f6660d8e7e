"""Models that an incremental technique can keep, and edits to them.

Each gives the columns `k` and `n`, and most a time `t`, so that any of them can read any other.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import yaml

from tests.histories.world import SOURCES

STREAMS = ("events",) * 4 + ("arrivals", "arrivals", "pulses", "batches", "notes", "resends")
PERIODS = ("moment", "hour", "day", "week", "month")

_FILTERS = ("x.n > 1", "x.k = 1 OR x.n <> 2", "x.k IS NOT NULL", "COALESCE(x.n, 0) < 4")
_WHOLE = "CAST(x.n AS INTEGER)"
_FOLDABLE = (
    *(f"{name}(x.n)" for name in ("SUM", "COUNT", "MIN", "MAX", "AVG")),
    *(f"{name}(x.n)" for name in ("VAR_SAMP", "VAR_POP", "STDDEV_SAMP", "STDDEV_POP")),
    *(f"{name}({_WHOLE})" for name in ("BIT_XOR", "BIT_AND", "BIT_OR")),
    *(f"{name}(x.n > 2)" for name in ("BOOL_AND", "BOOL_OR", "COUNT_IF")),
    *("COUNT(*)", "MAX(DISTINCT x.n)", "MAX_BY(x.n, x.n % 4 * 100 + x.n)", "MIN_BY(-x.n, x.n)"),
)
_HOLISTIC = ("COUNT(DISTINCT x.n)", "MEDIAN(x.n)", "SUM(DISTINCT x.n)", "LIST(x.n ORDER BY x.n)")
_COMBINED = ("SUM(x.n) / COUNT(*)", "MAX(x.n) - MIN(x.n)", "COALESCE(SUM(x.n), 0) + COUNT(x.n)")
_PINS = (
    {},
    {"maintenance": {"defaults": {"prefer": "recompute"}}},
    {"maintenance": {"defaults": {"prefer": "unconditional"}}},
    {"schema_evolution": {"strategy": "full_refresh"}},
)
_CONTRACTS = {
    "partition": ({"deferral": "2 days"}, {"frozen_horizon": "2 days"}),
    "key": ({"deferral": "2 days"}, {"retain_departed": True}),
}
_WHOLE_KINDS = ("view", "ephemeral", "table")


class Relation(NamedTuple):
    address: str
    time: str = ""
    period: str = ""
    """One of PERIODS, or `integer`."""
    key: tuple[str, ...] = ()


@dataclass(frozen=True)
class Model:
    name: str
    shape: str
    tables: str
    items: dict
    period: str = ""
    key: tuple[str, ...] = ()
    grains: tuple[str, ...] = ()
    """The incremental kinds that it can be."""
    spare: tuple[str, ...] = ()
    """Values for more columns."""
    tail: str = ""
    distinct: str = ""
    where: str = ""
    kind: str = "view"
    settings: dict = field(default_factory=dict)

    @property
    def relation(self):
        return Relation(self.name, "t" if self.period else "", self.period, self.key)

    @property
    def text(self):
        items = ", ".join(f"{value} AS {name}" for name, value in self.items.items())
        lines = [f"SELECT {self.distinct}{items}", f"FROM {self.tables}"]
        lines += filter(None, [self.where and f"WHERE {self.where}", self.tail])
        frontmatter = yaml.safe_dump(self._frontmatter, default_flow_style=None, sort_keys=False)
        return f"---\n{frontmatter}---\n" + "\n".join(lines) + "\n"

    @property
    def _frontmatter(self):
        if self.kind in _WHOLE_KINDS:
            return {"materialization": self.kind}
        keys = {"refresh": "incremental", **self.settings}
        if self.kind == "unspecified":
            return keys
        keys["grain"] = self.kind.split()[0]
        if self.kind != "partition" and not self.tail.startswith("GROUP BY"):
            keys["unique_key"] = list(self.key)
        if self.kind != "key":
            keys["timeseries"] = {
                "event_time_column": "ts" if self.period == "integer" else "t",
                "partition_column": "t",
                "granularity": self.period if self.period in PERIODS[1:] else "day",
            }
        return keys


def random_chain(rng):
    """One to four models, most of them reading the one before."""
    models = []
    favoured = rng.choice([_totals, _periodic, _enriched, *_SHAPES])
    weights = [weight * (6 if shape is favoured else 1) for shape, weight in _SHAPES.items()]
    for number in range(rng.randint(1, 4)):
        read = rng.choice(models[-1:] * 3 + models).relation if models else _stream(rng)
        model = None
        while not model:
            (shape,) = rng.choices(list(_SHAPES), weights)
            base = Model(f"m{number}", shape.__name__[1:], f"smelt.{read.address} AS x", {})
            model = shape(rng, read, base)
        for _ in range(rng.randint(0, 4)):
            model = _add_column(rng, model)
        for edit in (_change_filter, _change_pins):
            model = edit(rng, model) if rng.random() < 0.25 else model
        models.append(_change_kind(rng, model))
    return models


def edited(rng, model):
    edits = (_add_column, _add_column, _drop_column, _retype, _reorder, _change_filter)
    edits += (_derive_column, _change_kind, _change_pins, _change_period)
    return rng.choice(edits)(rng, model)


def excused(rng, model):
    """Under a setting that lets the table differ from its SELECT."""
    if contracts := _CONTRACTS.get(model.kind.split()[0]):
        setting = rng.choice([{"forward_only": True}, *({"contract": one} for one in contracts)])
        return replace(model, settings=setting)
    return model


def _stream(rng):
    source = SOURCES[rng.choice(STREAMS)]
    address = f"sources.{source.name}"
    if source.name == "batches":
        return Relation(address, "batch", "integer", source.key)
    if source.partition != "ts" and rng.random() < 0.5:
        return Relation(address, source.partition, "day", source.key)
    return Relation(address, "ts", "moment", source.key)


def _coarser(rng, read):
    """A time that follows the input's, and its period."""
    time = f"x.{read.time}"
    if read.period == "integer" or rng.random() < 0.3:
        return time, read.period
    if rng.random() < 0.2:
        time = f"{time} {rng.choice('+-')} INTERVAL '{rng.choice([4, 24, 30])}' HOUR"
    period = rng.choice([*PERIODS[max(1, PERIODS.index(read.period)) :], "day", "day"])
    truncated = f"date_trunc('{period}', {time})"
    return truncated if period == "hour" else f"CAST({truncated} AS DATE)", period


def _timed(model, time, period, **items):
    """An integer axis needs an event time beside it."""
    stamp = {"ts": "TIMESTAMP '2026-01-01'"} if period == "integer" else {}
    clock = {"t": time, **stamp} if period else {}
    return replace(model, items=clock | items, period=period)


def _rows(rng, read, model):
    time, period = _coarser(rng, read) if read.time else ("", "")
    ids = {f"id{index}": f"x.{name}" for index, name in enumerate(read.key)}
    model = _timed(model, time, period, k="x.k", n="x.n", **ids)
    grains = ("partition", "partition") * bool(period) + ("key",) * bool(ids)
    spare = ("x.n + 1", "x.n * x.k", "x.k IS NULL", "CAST(x.n AS VARCHAR)", "(x.n + x.k) / 2")
    return replace(model, key=tuple(ids), grains=grains, spare=spare)


def _lookup(rng, model):
    table = rng.choice(["sources.things", "sources.things", "weights"])
    join = f"{rng.choice(['LEFT JOIN', 'LEFT JOIN', 'JOIN'])} smelt.{table} AS y ON y.k = x.k"
    return replace(model, tables=f"{model.tables}\n{join}")


def _enriched(rng, read, model):
    model = _lookup(rng, _rows(rng, read, model))
    value = {rng.choice(["n", "w", "w"]): rng.choice(["y.n", "x.n + y.n"])}
    return replace(model, items=model.items | value, spare=(*model.spare, "y.n", "y.n * x.n"))


def _grouped(rng, model, keys, grains):
    filtered = (f"{call} FILTER (WHERE x.n <> 2)" for call in rng.sample(_FOLDABLE, 6))
    spare = (*rng.sample(_FOLDABLE, 8), *filtered, *_COMBINED, rng.choice(_HOLISTIC))
    total = rng.choice(["SUM(x.n)", "SUM(x.n)", "COUNT(*)", "MAX(x.n)"])
    if rng.random() < 0.3:
        model, total = _lookup(rng, model), rng.choice([total, "SUM(x.n * y.n)"])
        spare += ("MAX(y.n)", "SUM(y.n)")
    tail = f"GROUP BY {', '.join(model.items[name] for name in keys)}"
    tail += " HAVING COUNT(*) > 1" * (rng.random() < 0.1)
    items = model.items | {"n": total}
    return replace(model, items=items, key=keys, grains=grains, spare=spare, tail=tail)


def _periodic(rng, read, model):
    if not read.time:
        return None
    model = _timed(model, *_coarser(rng, read), k="x.k")
    return _grouped(rng, model, ("t", "k"), ("partition", "key with a clock", "key"))


def _totals(rng, read, model):
    return _grouped(
        rng, replace(model, items={"k": rng.choice(["x.k", "x.k % 2"])}), ("k",), ("key",)
    )


def _over(read, rng, frame):
    size = rng.randint(1, 3)
    reach = size if read.period == "integer" else f"INTERVAL '{size}' DAY"
    return f"OVER (PARTITION BY x.k ORDER BY x.{read.time} RANGE BETWEEN {frame.format(reach)})"


def _windowed(rng, read, model, calls):
    model = _timed(_rows(rng, read, model), f"x.{read.time}", read.period)
    ids = {f"id{index}": f"x.{name}" for index, name in enumerate(read.key)}
    return replace(model, items=model.items | {"k": "x.k", "n": calls[0]} | ids, spare=calls)


def _rolling(rng, read, model):
    if not read.time:
        return None
    back, around = "{0} PRECEDING AND CURRENT ROW", "{0} PRECEDING AND {0} FOLLOWING"
    frames = back, back, around, "UNBOUNDED PRECEDING AND CURRENT ROW"
    calls = [f"{f}(x.n) {_over(read, rng, rng.choice(frames))}" for f in ("SUM", "MAX", "COUNT")]
    return _windowed(rng, read, model, tuple(calls))


def _neighbours(rng, read, model):
    """Only where no two rows tie."""
    if set(read.key) != {read.time, "k"}:
        return None
    calls = [
        f"LAG(x.n) {_over(read, rng, '{0} PRECEDING AND CURRENT ROW')}",
        f"LEAD(x.n) {_over(read, rng, 'CURRENT ROW AND {0} FOLLOWING')}",
    ]
    return _windowed(rng, read, model, tuple(rng.sample(calls, 2)))


def _banded(rng, read, model):
    """A second clocked input."""
    if read.period in ("", "integer"):
        return None
    band = f"y.ts >= x.{read.time} - INTERVAL '1' DAY AND y.ts < x.{read.time} + INTERVAL '6' HOUR"
    other = rng.choice(["events", "arrivals", "notes"])
    join = f"{rng.choice(['LEFT JOIN', 'JOIN'])} smelt.sources.{other} AS y ON y.k = x.k AND {band}"
    model = _timed(model, *_coarser(rng, read), k="x.k", n="SUM(y.n)")
    return replace(
        model,
        tables=f"{model.tables}\n{join}",
        tail=f"GROUP BY {model.items['t']}, x.k",
        key=("t", "k"),
        grains=("partition", "partition", "key with a clock", "key"),
        spare=("COUNT(y.id)", "MAX(x.n + y.n)"),
    )


def _united(rng, read, model):
    if read.period in ("", "integer"):
        return None
    arms = (read.time, read.address), ("ts", f"sources.{rng.choice(['events', 'arrivals'])}")
    both = " UNION ALL ".join(
        f"SELECT CAST({time} AS DATE) AS t, k, n FROM smelt.{address}" for time, address in arms
    )
    model = replace(model, tables=f"({both}) AS x")
    return rng.choice([_rows, _periodic, _totals])(rng, Relation("", "t", "day"), model)


def _first_of_each_key(rng, read, model, direction, grains):
    order = ", ".join(f"x.{name} {direction}" for name in dict.fromkeys([read.time, *read.key]))
    model = _timed(model, f"x.{read.time}", read.period, k="x.k", n="x.n")
    model = replace(model, key=("k",), grains=grains, spare=("x.n + 1", "x.n * x.k"))
    if rng.random() < 0.3:
        return replace(model, distinct="DISTINCT ON (x.k) ", tail=f"ORDER BY x.k, {order}")
    return replace(model, tail=f"QUALIFY ROW_NUMBER() OVER (PARTITION BY x.k ORDER BY {order}) = 1")


def _latest(rng, read, model):
    return read.time and read.key and _first_of_each_key(rng, read, model, "DESC", ("key",))


def _deduplicated(rng, read, model):
    if read.address != "sources.resends":
        return None
    grains = ("partition", "key with a clock")
    return _first_of_each_key(rng, read, model, rng.choice(["ASC", "DESC"]), grains)


def _history(rng, read, model):
    if not read.time or not read.key:
        return None
    order = ", ".join(f"x.{name}" for name in dict.fromkeys([read.time, *read.key]))
    over = f"OVER (PARTITION BY x.k ORDER BY {order})"
    model = _windowed(rng, read, model, ("x.n", f"LAG(x.n) {over}", f"LEAD(x.n) {over} IS NULL"))
    items = model.items | {"till": f"LEAD(x.{read.time}) {over}"}
    return replace(model, items=items, grains=("key", "unspecified"))


def _carried(rng, read, model):
    """Reads its own earlier partitions."""
    if read.period in ("", "integer"):
        return None
    days = f"SELECT CAST({read.time} AS DATE) AS t, k, SUM(n) AS n FROM smelt.{read.address}"
    past = f"smelt.{model.name} AS y ON y.k = x.k AND y.t = x.t - {rng.choice([1, 1, 2])}"
    total = "CAST(x.n + COALESCE(y.n, 0) AS BIGINT)"
    model = _timed(model, "x.t", "day", k="x.k", n=total)
    tables = f"({days} GROUP BY 1, 2) AS x\nLEFT JOIN {past}"
    return replace(model, tables=tables, grains=("partition",), spare=("x.n", "x.n * x.k"))


_SHAPES = {_rows: 3, _enriched: 4, _periodic: 5, _totals: 4, _rolling: 2, _neighbours: 6}
_SHAPES |= {_banded: 1.5, _united: 1, _latest: 1.5, _deduplicated: 15, _history: 1.5, _carried: 1.5}


def _add_column(rng, model):
    return replace(model, items=model.items | {f"c{rng.randrange(5)}": rng.choice(model.spare)})


def _derive_column(rng, model):
    return replace(model, items=model.items | {"c5": f"({model.items['n']}) + 1"})


def _drop_column(rng, model):
    dropped = rng.choice([name for name in model.items if name.startswith("c")] or [""])
    return replace(model, items={k: v for k, v in model.items.items() if k != dropped})


def _retype(rng, model):
    value = rng.choice(["({}) * 1.3", "CAST({} AS BIGINT)"]).format(model.items["n"])
    value = f"CAST({value} AS INTEGER)" if model.shape == "carried" else value
    return replace(model, items=model.items | {"n": value})


def _reorder(rng, model):
    return replace(model, items=dict(rng.sample(list(model.items.items()), len(model.items))))


def _change_filter(rng, model):
    return replace(model, where=rng.choice(_FILTERS))


def _change_kind(rng, model):
    incremental = model.shape == "carried" or (model.grains and rng.random() < 0.8)
    settings = {} if "contract" in model.settings else model.settings  # Each suits one grain.
    kind = rng.choice(model.grains if incremental else _WHOLE_KINDS)
    return replace(model, kind=kind, settings=settings)


def _change_pins(rng, model):
    return replace(model, settings=rng.choice(_PINS))


def _change_period(rng, model):
    """A finer partition holds the same rows."""
    return replace(model, period="day") if model.period in ("week", "month") else model
