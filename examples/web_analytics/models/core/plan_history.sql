---
description: The plan that each visitor was on, and from when to when.
refresh: incremental
---
WITH choices AS (
    SELECT visitor_id, happened_at, MAX(new_plan) AS plan
    FROM smelt.sources.raw.events
    WHERE new_plan IS NOT NULL
    GROUP BY visitor_id, happened_at
)
SELECT
    visitor_id,
    plan,
    happened_at AS valid_from,
    LEAD(happened_at) OVER (PARTITION BY visitor_id ORDER BY happened_at) AS valid_to
FROM choices
