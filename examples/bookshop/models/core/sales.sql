---
description: One row for each order, with its revenue. Every revenue figure starts here.
owner: finance
columns:
  order_id:
    tests: [unique, not_null]
  channel:
    tests:
      - accepted_values: [web, app, phone]
---
SELECT
    o.order_id,
    o.customer_id,
    o.order_date,
    o.channel,
    o.goods - o.discount AS revenue
FROM smelt.staging.orders AS o
