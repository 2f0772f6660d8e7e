# Real changes that weaken no guarantee. An alarm here is a false one.
models:
  - &orders |
    SELECT o.order_id, o.total
    FROM smelt.sources.shop.orders AS o
  - &takings |
    SELECT o.store_id, SUM(o.total) AS takings
    FROM smelt.sources.shop.orders AS o
    GROUP BY o.store_id
  - &reader "SELECT SUM(total) AS takings FROM smelt.m\n"

cases:
  - name: chain-of-lookups-and-a-self-join
    before: {m.sql: *orders, reader.sql: *reader}
    after:
      m.sql: |
        SELECT o.order_id, o.total, referrer.email
        FROM smelt.sources.shop.orders AS o
        LEFT JOIN smelt.sources.shop.customers AS buyer USING (customer_id)
        LEFT JOIN smelt.sources.shop.customers AS referrer ON referrer.customer_id = buyer.referrer_id
    truth: {unique: [m, order_id], same: reader}
    expect: no_downgrade
  - name: lookup-by-an-expression-of-the-driving-row
    before: {m.sql: *orders}
    after: {m.sql: ["o.total", "o.total, k.percent_off", "AS o", "AS o\nLEFT JOIN smelt.sources.shop.coupons AS k ON k.code = COALESCE(trim(o.coupon), 'home')"]}
    truth: {unique: [m, order_id]}
    expect: no_downgrade
  - name: lookup-with-a-further-condition
    before: {m.sql: *orders}
    after: {m.sql: ["o.total", "o.total, k.percent_off", "AS o", "AS o\nLEFT JOIN smelt.sources.shop.coupons AS k ON k.code = o.coupon AND (k.percent_off > 3 OR o.items > 3)"]}
    truth: {unique: [m, order_id]}
    expect: no_downgrade
  - name: lookup-on-a-wider-integer
    before: {m.sql: *orders}
    after: {m.sql: ["o.total", "o.total, c.email", "AS o", "AS o\nLEFT JOIN smelt.sources.shop.customers AS c ON c.customer_id = o.order_id"]}
    truth: {unique: [m, order_id]}
    expect: no_downgrade
  - name: asof-lookup
    before: {m.sql: *orders}
    after: {m.sql: ["o.total", "o.total, p.price", "AS o", "AS o\nASOF LEFT JOIN smelt.sources.shop.prices AS p ON p.product_id = o.items AND o.order_date >= p.valid_from"]}
    truth: {unique: [m, order_id]}
    expect: no_downgrade
  - name: lateral-aggregate
    before: {m.sql: *orders}
    after: {m.sql: ["o.total", "o.total, l.units", "AS o", "AS o,\nLATERAL (SELECT SUM(quantity) AS units FROM smelt.sources.shop.order_lines WHERE order_id = o.order_id) AS l"]}
    truth: {unique: [m, order_id]}
    expect: no_downgrade
  - name: lateral-top-one
    before: {m.sql: *orders}
    after:
      m.sql: ["o.total", "o.total, a.city",
              "AS o", "AS o\nLEFT JOIN LATERAL (SELECT city FROM smelt.sources.shop.addresses WHERE customer_id = o.customer_id ORDER BY kind LIMIT 1) AS a ON TRUE"]
    truth: {unique: [m, order_id]}
    expect: no_downgrade
  - name: correlated-count
    before: {m.sql: *orders}
    after: {m.sql: ["o.total", "o.total, (SELECT COUNT(*) FROM smelt.sources.shop.refunds AS r WHERE r.order_id = o.order_id) AS refunds"]}
    truth: {unique: [m, order_id]}
    expect: no_downgrade
  - name: cross-join-to-one-row
    before: {m.sql: *orders, reader.sql: *reader}
    after: {m.sql: ["o.total", "o.total, newest.day", "AS o", "AS o\nCROSS JOIN (SELECT MAX(refund_date) AS day FROM smelt.sources.shop.refunds) AS newest"]}
    truth: {unique: [m, order_id], same: reader}
    expect: no_downgrade
  - name: join-to-a-deduplicated-model
    before:
      m.sql: *takings
      one_address.sql: "SELECT DISTINCT ON (customer_id) * FROM smelt.sources.shop.addresses ORDER BY customer_id, kind\n"
    after: {m.sql: ["AS takings", "AS takings, COUNT(a.city) AS located", GROUP BY, "LEFT JOIN smelt.one_address AS a USING (customer_id)\nGROUP BY"]}
    truth: {same: [m, store_id, takings]}
    expect: no_downgrade
  - name: join-to-a-column-unique-but-for-nulls
    before:
      m.sql: *orders
      refunded.sql: |
        SELECT r.order_id, r.amount
        FROM smelt.sources.shop.orders AS o
        LEFT JOIN (SELECT order_id, SUM(amount) AS amount FROM smelt.sources.shop.refunds GROUP BY 1) AS r
          ON r.order_id = o.order_id
    after: {m.sql: ["o.total", "o.total, r.amount", "AS o", "AS o\nLEFT JOIN smelt.refunded AS r ON r.order_id = o.order_id"]}
    truth: {unique: [m, order_id]}
    expect: no_downgrade
  - name: full-join-of-two-rollups-using-their-key
    before: {m.sql: "SELECT order_id, SUM(quantity) AS units FROM smelt.sources.shop.order_lines GROUP BY 1\n"}
    after:
      m.sql: |
        SELECT order_id, l.units, r.refunded
        FROM (SELECT order_id, SUM(quantity) AS units FROM smelt.sources.shop.order_lines GROUP BY 1) AS l
        FULL JOIN (SELECT order_id, SUM(amount) AS refunded FROM smelt.sources.shop.refunds GROUP BY 1) AS r USING (order_id)
    truth: {unique: [m, order_id]}
    expect: no_downgrade
  - name: fan-out-feeds-only-a-distinct-count
    before: {m.sql: "SELECT o.store_id, COUNT(DISTINCT o.customer_id) AS buyers FROM smelt.sources.shop.orders AS o GROUP BY 1\n"}
    after: {m.sql: ["AS buyers", "AS buyers, MIN(a.city) AS city", GROUP BY, "LEFT JOIN smelt.sources.shop.addresses AS a USING (customer_id) GROUP BY"]}
    truth: {same: [m, store_id, buyers]}
    expect: no_downgrade
  - name: fan-out-feeds-only-select-distinct
    before: {m.sql: "SELECT DISTINCT o.store_id FROM smelt.sources.shop.orders AS o\n"}
    after: {m.sql: ["AS o", "AS o LEFT JOIN smelt.sources.shop.order_lines AS l USING (order_id)"]}
    truth: {same: m}
    expect: no_downgrade
  - name: fan-out-undone-by-a-dedupe
    before: {m.sql: *orders, reader.sql: *reader}
    after:
      m.sql: ["o.total", "o.total, a.city",
              "AS o", "AS o\nLEFT JOIN smelt.sources.shop.addresses AS a USING (customer_id)\nQUALIFY ROW_NUMBER() OVER (PARTITION BY o.order_id ORDER BY a.kind) = 1"]
    truth: {unique: [m, order_id], same: reader}
    expect: no_downgrade
  - name: fan-out-undone-by-grouping-on-the-key
    before: {m.sql: *orders, reader.sql: *reader}
    after: {m.sql: ["o.total", "o.total, SUM(l.quantity) AS units", "AS o", "AS o\nLEFT JOIN smelt.sources.shop.order_lines AS l USING (order_id)\nGROUP BY ALL"]}
    truth: {unique: [m, order_id], same: reader}
    expect: no_downgrade
  - name: new-model-sums-the-many-side
    before: {}
    after:
      m.sql: |
        SELECT c.country, SUM(o.total) AS takings
        FROM smelt.sources.shop.customers AS c
        JOIN smelt.sources.shop.orders AS o USING (customer_id)
        GROUP BY 1
    expect: no_downgrade
  - name: constant-added-under-group-by-all
    before: {m.sql: *takings}
    after: {m.sql: ["AS takings", "AS takings, 'GBP' AS currency", BY o.store_id, BY ALL]}
    truth: {unique: [m, store_id]}
    expect: no_downgrade
  - name: function-of-the-key-added-to-group-by
    before: {m.sql: *takings}
    after: {m.sql: ["AS takings", "AS takings, o.store_id % 2 AS side", BY o.store_id, BY ALL]}
    truth: {unique: [m, store_id]}
    expect: no_downgrade
  - name: filter-and-formula-change
    before: {m.sql: *takings}
    after: {m.sql: ["SUM(o.total)", "SUM(o.total - 1)", GROUP BY, "WHERE o.coupon IS NULL OR o.items > 2\nGROUP BY"]}
    truth: {differs: m}
    expect: no_downgrade
  - name: window-column-added
    before: {m.sql: *takings}
    after: {m.sql: ["AS takings", "AS takings, RANK() OVER (ORDER BY SUM(o.total) DESC) AS place"]}
    truth: {unique: [m, store_id]}
    expect: [{model: m, severity: info, kind: schema, says: place}, {model: m, severity: none}]
  - name: key-renamed-in-a-star
    before: {m.sql: "SELECT * FROM smelt.sources.shop.customers\n"}
    after: {m.sql: ["*", '* RENAME (customer_id AS "Customer No")']}
    expect: no_downgrade
  - name: one-of-two-equal-keys-dropped
    before: {m.sql: "SELECT order_id, order_id AS id, total FROM smelt.sources.shop.orders\n"}
    after: {m.sql: ["order_id AS id, ", ""]}
    expect: no_downgrade
  - name: rows-subtracted-with-except
    before: {m.sql: *orders}
    after: {m.sql: ["AS o", "AS o\nEXCEPT\nSELECT order_id, amount FROM smelt.sources.shop.refunds"]}
    truth: {unique: [m, order_id]}
    expect: no_downgrade
  - name: third-labelled-arm
    before:
      m.sql: |
        SELECT 'sale' AS kind, order_id AS id FROM smelt.sources.shop.orders
        UNION ALL SELECT 'refund', refund_id FROM smelt.sources.shop.refunds
    after: {m.sql: [shop.refunds, "shop.refunds\nUNION ALL SELECT 'signup', customer_id FROM smelt.sources.shop.customers"]}
    truth: {unique: [m, kind, id]}
    expect: no_downgrade
