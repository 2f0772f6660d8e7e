---
description: Customers, each with a country code.
---
SELECT
    customer_id,
    COALESCE(upper(country), 'unknown') AS country,
    joined_on
FROM smelt.sources.raw.customers
