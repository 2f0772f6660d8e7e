---
description: Refunds that moved money.
---
SELECT refund_id, order_id, refund_date, amount
FROM smelt.sources.raw.refunds
WHERE amount > 0
