---
description: Revenue net of refunds for each week, and how much of it came on campaign days.
owner: finance
tags: [dashboard]
materialization: table
---
WITH sold AS (
    SELECT
        date_trunc('week', order_date)::DATE AS week,
        SUM(revenue) AS revenue,
        SUM(revenue) FILTER (
            WHERE order_date IN (SELECT day FROM smelt.seeds.campaign_days)
        ) AS campaign_revenue
    FROM smelt.core.daily_revenue
    GROUP BY week
),

refunded AS (
    SELECT date_trunc('week', refund_date)::DATE AS week, SUM(refunded) AS refunded
    FROM smelt.core.daily_refunds
    GROUP BY week
)

SELECT
    sold.week,
    sold.revenue,
    sold.campaign_revenue,
    sold.revenue - COALESCE(refunded.refunded, 0) AS net_revenue
FROM sold
LEFT JOIN refunded USING (week)
