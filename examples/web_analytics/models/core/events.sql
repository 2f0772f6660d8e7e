---
description: Each page view once, as it was first received.
refresh: incremental
timeseries: {event_time_column: happened_at, partition_column: event_date, granularity: day}
columns:
  event_id: {tests: [unique]}
---
SELECT
    event_id,
    visitor_id,
    happened_at,
    event_date,
    host,
    smelt.functions.page_of(url) AS page,
    new_plan
FROM smelt.sources.raw.events
QUALIFY ROW_NUMBER() OVER (PARTITION BY event_id ORDER BY happened_at, received_at) = 1
