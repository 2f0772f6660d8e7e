---
description: Sessions for each day, and a trend that gives each new day a quarter of the weight.
refresh: incremental
timeseries: {event_time_column: event_date, partition_column: event_date, granularity: day}
---
WITH days AS (
    SELECT event_date, COUNT(*) AS sessions, COUNT(DISTINCT visitor_id) AS visitors
    FROM smelt.core.sessions
    GROUP BY event_date
)
SELECT
    days.event_date,
    days.sessions,
    days.visitors,
    CAST(0.25 * days.sessions + 0.75 * COALESCE(earlier.trend, days.sessions) AS DOUBLE) AS trend
FROM days
LEFT JOIN smelt.marts.daily_traffic AS earlier ON earlier.event_date = days.event_date - 1
