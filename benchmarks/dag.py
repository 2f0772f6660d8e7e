"""A seeded warehouse for a subscription business, described without any tool's syntax.

    staging   views over the feeds, and `owners` over the contacts
    enriched  views that look up `owners` for a staging model
    daily     sums by day, over staging or enriched
    rolling   window frames over daily
    totals    sums by account, over staging
    marts     tables that join daily or rolling to totals

Feeds are append-only and clocked on `day`.
"""

import random
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

ACCOUNTS = 250
METRICS = ("charged", "credited", "calls", "errors", "gigabytes", "minutes", "seats", "messages")
CONTACTS = "sources.app.contacts"
OWNERS = "staging.owners"
SMALLEST = 10

Kind = Literal["view", "table", "partition", "key"]


@dataclass(frozen=True)
class Source:
    name: str
    columns: Mapping[str, tuple[str, str]]
    """Each column's type, and its value as SQL over the row number `n` and the date `day`."""
    key: tuple[str, ...]
    clocked: bool


@dataclass(frozen=True)
class Model:
    name: str
    kind: Kind
    sql: str
    """Reads each input as `$role`. New rows of `$main` are what an incremental run processes."""
    inputs: Mapping[str, str]
    metrics: tuple[str, ...] = ()
    lookback_days: int = 0


@dataclass(frozen=True)
class Regression:
    edited: Model
    story: str
    """The kind of story that smelt must tell about `victim`."""
    victim: str


@dataclass(frozen=True)
class Dag:
    sources: list[Source]
    models: list[Model]
    """Upstream first."""
    regressions: Mapping[str, Regression]


def generate(size: int, seed: int) -> Dag:
    """A DAG of exactly `size` models, and three edits to it that a reviewer should stop."""
    rng = random.Random(seed)

    def names(layer: str, count: int) -> Iterator[str]:
        return (f"{layer}.{layer}_{n:04}" for n in range(count))

    def pick(parents: list[Model]) -> tuple[Model, tuple[str, ...]]:
        parent = rng.choice(parents)
        return parent, tuple(rng.sample(parent.metrics, max(2, len(parent.metrics) - 1)))

    tenth = size // 10
    feeds = [_feed(f"sources.app.feed_{n:03}") for n in range(max(1, size // 25))]
    staging = [
        _staging(name, rng.choice(feeds), tuple(rng.sample(METRICS, rng.randint(4, 8))))
        for name in names("staging", 2 * tenth)
    ]
    enriched = [_enriched(name, *pick(staging)) for name in names("enriched", tenth)]
    daily = [
        _daily(name, *pick(staging if n % 3 else enriched))
        for n, name in enumerate(names("daily", 2 * tenth))
    ]
    rolling = [
        _rolling(name, *pick(daily), rng.choice([2, 6, 13])) for name in names("rolling", tenth)
    ]
    totals = [_totals(name, *pick(staging)) for name in names("totals", tenth)]
    models = [_owners(), *staging, *enriched, *daily, *rolling, *totals]
    marts = [
        _mart(name, *pick(daily + rolling), rng.choice(totals))
        for name in names("marts", size - len(models))
    ]
    readers = Counter(mart.inputs["main"] for mart in marts)
    most_read = max(rolling, key=lambda model: readers[model.name])
    regressions = {
        "leaf": Regression(_joined_to_contacts(marts[-1]), "rows_may_duplicate", marts[-1].name),
        "mid": Regression(_with_lookback(most_read, 120), "reads", most_read.name),
        "root": Regression(_owners("role <> 'guest'"), "rows_may_duplicate", daily[0].name),
    }
    return Dag([_contacts(), *feeds], models + marts, regressions)


def _contacts() -> Source:
    columns = {
        "account_id": ("INTEGER", "n // 3"),
        "role": ("VARCHAR", "['owner', 'billing', 'guest'][1 + n % 3]"),
        "region": ("VARCHAR", "['emea', 'apac', 'amer', 'latam'][1 + n % 4]"),
    }
    return Source(CONTACTS, columns, key=("account_id", "role"), clocked=False)


def _feed(name: str) -> Source:
    columns = {
        "event_id": ("BIGINT", "n"),
        "account_id": ("INTEGER", f"hash(n, '{name}') % {ACCOUNTS}"),
        "day": ("DATE", "day"),
        "status": ("VARCHAR", "['ok', 'OK', 'retried', 'void'][1 + n % 4]"),
        **{metric: ("INTEGER", f"hash(n, '{metric}') % 500") for metric in METRICS},
    }
    return Source(name, columns, key=("event_id",), clocked=True)


def _owners(condition: str = "role = 'owner'") -> Model:
    sql = f"SELECT account_id, upper(region) AS region\nFROM $main\nWHERE {condition}\n"
    return Model(OWNERS, "view", sql, {"main": CONTACTS})


def _staging(name: str, feed: Source, metrics: tuple[str, ...]) -> Model:
    sql = f"""\
WITH source AS (
    SELECT * FROM $main
)
SELECT
    event_id,
    account_id,
    day,
    lower(status) AS status,
{_each("GREATEST({0}, 0) AS {0}", metrics)}
FROM source
WHERE status <> 'void'
"""
    return Model(name, "view", sql, {"main": feed.name}, metrics)


def _enriched(name: str, parent: Model, metrics: tuple[str, ...]) -> Model:
    sql = f"""\
SELECT
    e.event_id,
    e.account_id,
    e.day,
    e.status,
{_each("CASE WHEN o.region = 'EMEA' THEN e.{0} * 2 ELSE e.{0} END AS {0}", metrics)}
FROM $main AS e
LEFT JOIN $owners AS o ON o.account_id = e.account_id
"""
    return Model(name, "view", sql, {"main": parent.name, "owners": OWNERS}, metrics)


def _daily(name: str, parent: Model, metrics: tuple[str, ...]) -> Model:
    sql = f"""\
SELECT
    day,
    account_id,
    COUNT(*) FILTER (WHERE status = 'retried') AS retries,
{_each("SUM({0})::BIGINT AS {0}", metrics)}
FROM $main
GROUP BY day, account_id
"""
    return Model(name, "partition", sql, {"main": parent.name}, metrics)


def _rolling(name: str, parent: Model, metrics: tuple[str, ...], days: int) -> Model:
    sql = f"""\
SELECT
    day,
    account_id,
{_each("MAX({0}) OVER recent AS {0}", metrics)}
FROM $main
WINDOW recent AS (
    PARTITION BY account_id ORDER BY day
    RANGE BETWEEN INTERVAL '{days} days' PRECEDING AND CURRENT ROW
)
"""
    return Model(name, "partition", sql, {"main": parent.name}, metrics, days)


def _totals(name: str, parent: Model, metrics: tuple[str, ...]) -> Model:
    sql = f"""\
SELECT
    account_id,
    MIN(day) AS first_day,
{_each("SUM({0}) AS {0}", metrics)}
FROM $main
GROUP BY account_id
"""
    return Model(name, "key", sql, {"main": parent.name}, metrics)


def _mart(name: str, parent: Model, metrics: tuple[str, ...], totals: Model) -> Model:
    sql = f"""\
WITH cohorts AS (
    SELECT account_id, date_trunc('week', first_day)::DATE AS cohort FROM $totals
)
SELECT
    c.cohort,
    COUNT(DISTINCT d.account_id) AS accounts,
{_each("SUM(d.{0}) AS {0}", metrics)}
FROM $main AS d
LEFT JOIN cohorts AS c ON c.account_id = d.account_id
GROUP BY c.cohort
"""
    return Model(name, "table", sql, {"main": parent.name, "totals": totals.name}, metrics)


def _joined_to_contacts(mart: Model) -> Model:
    join = "LEFT JOIN $contacts AS p ON p.account_id = d.account_id\nGROUP BY"
    sql = mart.sql.replace("GROUP BY", join)
    return replace(mart, sql=sql, inputs={**mart.inputs, "contacts": CONTACTS})


def _with_lookback(rolling: Model, days: int) -> Model:
    sql = rolling.sql.replace(f"'{rolling.lookback_days} days'", f"'{days} days'")
    return replace(rolling, sql=sql, lookback_days=days)


def _each(template: str, metrics: tuple[str, ...]) -> str:
    return ",\n".join("    " + template.format(metric) for metric in metrics)
