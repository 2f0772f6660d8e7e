---
description: One row for each session, on the day that it started.
refresh: incremental
timeseries: {event_time_column: started_at, partition_column: event_date, granularity: day}
---
-- Of two views at one instant, LAG could take either for the first, so they are merged.
WITH moments AS (
    SELECT visitor_id, happened_at, MIN(event_id) AS event_id
    FROM smelt.core.events
    GROUP BY visitor_id, happened_at
)
SELECT
    event_id AS session_id,
    visitor_id,
    happened_at AS started_at,
    CAST(happened_at AS DATE) AS event_date
FROM smelt.functions.with_session_starts(moments, gap => INTERVAL smelt.config.var('session_gap'))
WHERE starts_session
