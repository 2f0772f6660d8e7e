"""What a table's readers are told of its times."""

from tests.generated.projects import analysed, load

LOOKED_UP = """---
materialization: table
---
SELECT p.ts + INTERVAL 1 HOUR AS at_ping, e.d - INTERVAL 2 HOUR AS eve
FROM smelt.sources.events AS e
LEFT JOIN smelt.sources.pings AS p ON p.ts BETWEEN e.ts - INTERVAL 1 DAY AND e.ts
"""


def test_a_time_says_nothing_of_one_that_an_outer_join_may_leave_null():
    facts = analysed(load({"m": LOOKED_UP}))["m"].published.facts

    assert [link[:2] for link in facts.time_links] == [("at_ping", "eve")]
