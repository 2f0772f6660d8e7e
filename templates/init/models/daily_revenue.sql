---
description: Orders and revenue, one row for each day.
materialization: table
---
SELECT
    order_date,
    COUNT(*) AS orders,
    SUM(amount) AS revenue
FROM smelt.seeds.orders
GROUP BY order_date
