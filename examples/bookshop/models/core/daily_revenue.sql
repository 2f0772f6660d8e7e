---
description: Orders and revenue for each day and channel.
owner: finance
refresh: incremental
grain: partition
timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
columns:
  revenue:
    description: After discounts, before refunds.
    tests: [not_null]
---
SELECT
    order_date,
    channel,
    COUNT(*) AS orders,
    SUM(revenue) AS revenue
FROM smelt.core.sales
GROUP BY order_date, channel
