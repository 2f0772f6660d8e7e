---
description: Each channel's revenue over the seven days up to each day.
tags: [dashboard]
refresh: incremental
grain: partition
timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
---
SELECT
    order_date,
    channel,
    SUM(revenue) OVER (
        PARTITION BY channel
        ORDER BY order_date
        RANGE BETWEEN INTERVAL '6 days' PRECEDING AND CURRENT ROW
    ) AS revenue_7d
FROM smelt.core.daily_revenue
