---
description: Paying customers and their lifetime revenue, by country.
materialization: table
---
SELECT
    c.country,
    COUNT(*) AS customers,
    SUM(v.lifetime_revenue) AS lifetime_revenue
FROM smelt.core.customer_value AS v
JOIN smelt.staging.customers AS c USING (customer_id)
GROUP BY c.country
