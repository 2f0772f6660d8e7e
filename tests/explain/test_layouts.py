"""What `smelt explain` prints for the project and for each kind of thing in it."""

import json

import pytest

DAILY = (
    "timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}"
)
FILES = {
    "models/sources/shop/orders.yml": ["unique_key:", "retention: 45 days\nunique_key:"],
    "models/sources/shop/load.yml": """
external_step:
  description: Loads the day's orders.
  produces: [smelt.sources.shop.orders]
  command: [sh, load.sh, "{run_date}"]
  cadence: 1 day
""",
    "seeds/stores.csv": "store_id,town\n1,Leeds\n2,York\n",
    "models/paid.sql": """---
materialization: ephemeral
---
SELECT order_id, customer_id, order_date, placed_at, total
FROM smelt.sources.shop.orders WHERE total > 0
""",
    "models/marts/lifetime.sql": """---
refresh: incremental
grain: key
tags: [finance]
owner: accounts
contract: {deferral: 4 hours}
---
SELECT customer_id, SUM(total) AS spent, AVG(total) AS basket FROM smelt.paid GROUP BY customer_id
""",
    "models/marts/visits.sql": f"""---
refresh: incremental
{DAILY}
---
SELECT p.order_id, p.order_date, c.country, LAG(p.placed_at) OVER (
  PARTITION BY p.customer_id ORDER BY p.placed_at RANGE INTERVAL 30 MINUTE PRECEDING) AS previous
FROM smelt.paid AS p
LEFT JOIN smelt.sources.shop.customers AS c ON c.customer_id = p.customer_id
""",
    "models/marts/daily.sql": f"""---
refresh: incremental
grain: key
{DAILY}
---
SELECT order_date, MAX(total) AS largest FROM smelt.paid GROUP BY order_date
""",
    "models/best.sql": "SELECT customer_id FROM smelt.marts.lifetime WHERE spent > 100\n",
}


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "--json --period 2026-01-01..2026-01-08",
        "marts.lifetime",
        "marts.lifetime --json",
        "marts.visits --period 2026-01-01..2026-01-08",
        "marts.daily",
        "best",
        "best --json",
        "sources.shop.load",
        "sources.shop.load --json",
        "sources.shop.orders",
        "seeds.stores --json",
    ],
    ids=lambda arguments: arguments or "project",
)
def test_layout(arguments, repo, snapshot):
    repo.write(FILES)

    result = repo.smelt("explain", *arguments.split())

    assert (result.exit_code, result.stderr) == (0, "")
    assert (_without_sql(result.json()) if "--json" in arguments else result.stdout) == snapshot


def _without_sql(report):
    """Statements are tested by running them, not by their spelling."""
    for cell in report.get("cells", ()):
        del cell["statements"], cell["technique_previews"]
    return json.dumps(report, indent=2) + "\n"
