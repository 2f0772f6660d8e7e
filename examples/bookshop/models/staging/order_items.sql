---
description: Order items, with what each came to before any discount.
---
SELECT
    order_id,
    book_id,
    order_date,
    copies,
    copies * unit_price AS list_value
FROM smelt.sources.raw.order_items
