---
description: What each customer has spent so far. A run adds the new orders to the stored totals.
refresh: incremental
grain: key
unique_key: [customer_id]
columns:
  customer_id:
    tests:
      - relationships: {to: staging.customers, field: customer_id}
---
SELECT
    customer_id,
    SUM(revenue) AS lifetime_revenue,
    AVG(revenue) AS average_order,
    MAX(order_date) AS last_order_date
FROM smelt.core.sales
WHERE customer_id IS NOT NULL
GROUP BY customer_id
