-- No order is refunded for more than was paid.
smelt.check refunds_fit_their_order AS (
    SELECT s.order_id
    FROM smelt.core.sales AS s
    JOIN smelt.staging.refunds AS r USING (order_id)
    GROUP BY s.order_id, s.revenue
    HAVING SUM(r.amount) > s.revenue
)
