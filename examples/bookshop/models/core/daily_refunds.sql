---
description: Refunds for each day, by the channel that took the order.
owner: finance
refresh: incremental
grain: partition
timeseries: {event_time_column: refund_date, partition_column: refund_date, granularity: day}
---
SELECT
    r.refund_date,
    o.channel,
    SUM(r.amount) AS refunded
FROM smelt.staging.refunds AS r
LEFT JOIN smelt.staging.orders AS o
    ON o.order_id = r.order_id
    -- Returns close after 30 days, so a run needs no older orders.
    AND o.order_date BETWEEN r.refund_date - INTERVAL '30 days' AND r.refund_date
GROUP BY r.refund_date, o.channel
