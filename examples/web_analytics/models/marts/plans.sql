---
description: How many visitors are on each plan now, and when one of them was last seen.
materialization: table
---
SELECT history.plan, COUNT(*) AS visitors, MAX(visitors.last_seen_at) AS last_seen_at
FROM smelt.core.plan_history AS history
JOIN smelt.core.visitors USING (visitor_id)
WHERE history.valid_to IS NULL
GROUP BY history.plan
