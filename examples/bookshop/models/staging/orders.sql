---
description: Orders, less the ones that staff place to test the checkout.
---
SELECT
    order_id,
    customer_id,
    placed_at,
    order_date,
    lower(channel) AS channel,
    goods,
    COALESCE(discount, 0) AS discount
FROM smelt.sources.raw.orders
WHERE lower(channel) <> 'test'
