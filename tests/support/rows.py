"""Random rows that honour a source's declaration.

Values come from domains small enough that joins match, groups collide and orderings tie, which is
where a wrong claim about a query shows.
"""

from datetime import date, datetime, time, timedelta

# Starts on a Thursday, so the span crosses a week, a month and a year.
DAYS = tuple(date(2025, 12, 25) + timedelta(n) for n in range(14))
# Distinct as text, but equal after a cast, a change of case or a concatenation.
WORDS = ("home", "Home", "work", "7", "07", "77")
NULL_SHARE = 0.2
LAST_SECOND = 24 * 60 * 60 - 1


def random_rows(source, rng, count=40, days=DAYS, first_id=1):
    """Up to `count` rows, as dicts, dated within `days` and unique on the source's key.

    A BIGINT is an id, from `first_id` up. To deliver a clocked source in batches, advance
    `first_id` by `count` each time: keys stay unique, and other ids reach into the batch before.
    """
    rows = {}
    for n in range(count):
        moment = _moment(rng, days)
        row = {}
        for column in source.columns:
            if column.nullable and rng.random() < NULL_SHARE:
                row[column.name] = None
            elif column.type != "BIGINT":
                row[column.name] = _value(column.type, rng, moment)
            elif source.key == (column.name,):
                row[column.name] = first_id + n
            else:
                lowest = first_id if column.name in source.key else max(1, first_id - count)
                row[column.name] = rng.randint(lowest, first_id + count // 2)
        rows[tuple(row[name] for name in source.key) or n] = row
    return list(rows.values())


def _moment(rng, days):
    second = rng.choice([0, LAST_SECOND, rng.randint(0, LAST_SECOND)])
    return datetime.combine(rng.choice(days), time()) + timedelta(seconds=second)


def _value(type_name, rng, moment):
    if type_name.startswith("TIMESTAMP"):
        return moment
    if type_name == "DATE":
        return moment.date()
    if type_name == "BOOLEAN":
        return rng.random() < 0.5
    if type_name in ("VARCHAR", "TEXT"):
        return rng.choice(WORDS)
    if type_name.startswith(("DECIMAL", "DOUBLE")):
        return rng.randint(1, 12) / 4
    return rng.randint(1, 7)
