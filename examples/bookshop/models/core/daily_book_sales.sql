---
description: Copies sold of each title on each day.
refresh: incremental
grain: partition
timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
---
SELECT
    order_date,
    book_id,
    SUM(copies) AS copies,
    SUM(list_value) AS list_value
FROM smelt.staging.order_items
GROUP BY order_date, book_id
