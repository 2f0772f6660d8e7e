# Edits after which an input's rows can reach the output, or a total, more than once.
models:
  - &home_city |
    SELECT o.order_id, o.total, a.city
    FROM smelt.sources.shop.orders AS o
    LEFT JOIN smelt.sources.shop.addresses AS a
      ON a.customer_id = o.customer_id AND a.kind = 'home'
  - &country |
    SELECT o.order_id, o.total, c.country
    FROM smelt.sources.shop.orders AS o
    LEFT JOIN smelt.sources.shop.customers AS c ON c.customer_id = o.customer_id
  - &discount |
    SELECT o.order_id, k.percent_off
    FROM smelt.sources.shop.orders AS o
    LEFT JOIN smelt.sources.shop.coupons AS k ON k.code = o.coupon
  - &takings |
    SELECT o.store_id, SUM(o.total) AS takings
    FROM smelt.sources.shop.orders AS o
    GROUP BY o.store_id
  - &priced_lines |
    SELECT l.order_id, l.line_no, p.price
    FROM smelt.sources.shop.order_lines AS l
    ASOF JOIN smelt.sources.shop.prices AS p
      ON p.product_id = l.product_id AND l.sold_on >= p.valid_from
  - &refunded |
    SELECT o.order_id, o.total
    FROM smelt.sources.shop.orders AS o
    SEMI JOIN smelt.sources.shop.refunds AS r ON r.order_id = o.order_id
  - &latest_refund |
    SELECT o.order_id, r.amount
    FROM smelt.sources.shop.orders AS o,
      LATERAL (
        SELECT amount FROM smelt.sources.shop.refunds AS x
        WHERE x.order_id = o.order_id ORDER BY x.refund_id DESC LIMIT 1
      ) AS r
  - &imports |
    WITH orders AS (
      SELECT * FROM smelt.sources.shop.orders
    ),
    refunds AS (
      SELECT * FROM smelt.sources.shop.refunds
    ),
    by_order AS (
      SELECT order_id, SUM(amount) AS amount FROM refunds GROUP BY order_id
    ),
    final AS (
      SELECT orders.*, r.amount
      FROM orders
      LEFT JOIN by_order AS r USING (order_id)
    )
    SELECT * FROM final

cases:
  - name: constant-that-completed-the-key-is-dropped
    before: {m.sql: *home_city}
    after: {m.sql: [" AND a.kind = 'home'", ""]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, says: kind, cause: edited}]
  - name: equality-becomes-inequality
    before: {m.sql: *home_city}
    after: {m.sql: ["a.kind = 'home'", "a.kind <> 'work'"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: equality-becomes-ilike
    before: {m.sql: *home_city}
    after: {m.sql: ["a.kind = 'home'", "a.kind ILIKE 'home'"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: or-without-parentheses
    before: {m.sql: *home_city}
    after: {m.sql: ["a.kind = 'home'", "a.kind = 'home' OR a.kind = 'work'"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: join-on-a-column-that-is-no-key
    before: {m.sql: *country}
    after: {m.sql: ["c.customer_id = o", "c.referrer_id = o"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, at: customers}]
  - name: join-condition-compares-one-side-with-itself
    before: {m.sql: *country}
    after: {m.sql: ["= o.customer_id", "= c.customer_id"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: join-on-a-range-of-the-key
    before: {m.sql: *country}
    after: {m.sql: ["= o.customer_id", "BETWEEN o.customer_id AND o.customer_id + 1"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: join-on-the-key-in-upper-case
    before: {m.sql: *discount}
    after: {m.sql: ["k.code = o.coupon", "upper(k.code) = upper(o.coupon)"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, at: coupons}]
  - name: join-under-a-case-blind-collation
    before: {m.sql: *discount}
    after: {m.sql: ["= o.coupon", "= o.coupon COLLATE NOCASE"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: text-key-cast-to-a-number
    before: {m.sql: *discount}
    after: {m.sql: ["k.code = o.coupon", "TRY_CAST(k.code AS INTEGER) = o.items"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: text-key-implicitly-cast-to-a-number
    before:
      ../seeds/aisles.csv: "aisle,floor\n7,1\n07,2\n"
      ../seeds/aisles.yml: "columns: [{name: aisle, type: VARCHAR}, {name: floor, type: INTEGER}]\n"
      m.sql: |
        WITH aisles AS (SELECT aisle, MIN(floor) AS floor FROM smelt.seeds.aisles GROUP BY aisle)
        SELECT o.order_id, a.floor
        FROM smelt.sources.shop.orders AS o
        LEFT JOIN aisles AS a ON a.aisle = CAST(o.store_id AS VARCHAR)
    after: {m.sql: ["CAST(o.store_id AS VARCHAR)", o.store_id]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: asof-becomes-a-plain-join
    before: {m.sql: *priced_lines}
    after: {m.sql: [ASOF JOIN, JOIN]}
    truth: {duplicates: [m, order_id, line_no]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, says: valid_from}]
  - name: semi-becomes-inner
    before: {m.sql: *refunded}
    after: {m.sql: [SEMI JOIN, JOIN]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, at: refunds}]
  - name: lateral-loses-its-limit
    before: {m.sql: *latest_refund}
    after: {m.sql: [" LIMIT 1", ""]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: lateral-limit-grows
    before: {m.sql: *latest_refund}
    after: {m.sql: [LIMIT 1, LIMIT 2]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: self-join-turned-around
    before:
      m.sql: |
        SELECT c.customer_id, other.email
        FROM smelt.sources.shop.customers AS c
        LEFT JOIN smelt.sources.shop.customers AS other ON other.customer_id = c.referrer_id
    after: {m.sql: ["other.customer_id = c.referrer_id", "other.referrer_id = c.customer_id"]}
    truth: {duplicates: [m, customer_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, at: LEFT JOIN}]
  - name: right-join-on-part-of-the-key
    before:
      m.sql: |
        SELECT o.order_id, a.city
        FROM smelt.sources.shop.addresses AS a
        RIGHT JOIN smelt.sources.shop.orders AS o ON a.customer_id = o.customer_id AND a.kind = 'home'
    after: {m.sql: [" AND a.kind = 'home'", ""]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: natural-join-loses-a-shared-column
    before:
      lines.sql: "SELECT order_id, line_no, product_id, sold_on AS valid_from FROM smelt.sources.shop.order_lines\n"
      m.sql: "SELECT order_id, line_no, price FROM smelt.lines NATURAL LEFT JOIN smelt.sources.shop.prices\n"
    after: {lines.sql: [" AS valid_from", ""]}
    truth: {duplicates: [m, order_id, line_no]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, of: [lines]}]
  - name: using-loses-a-column
    before:
      m.sql: |
        SELECT l.order_id, l.line_no, p.price
        FROM (SELECT *, sold_on AS valid_from FROM smelt.sources.shop.order_lines) AS l
        LEFT JOIN smelt.sources.shop.prices AS p USING (product_id, valid_from)
    after: {m.sql: ["(product_id, valid_from)", "(product_id)"]}
    truth: {duplicates: [m, order_id, line_no]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, at: prices, says: valid_from}]
  - name: comma-join-loses-its-where
    before:
      m.sql: |
        SELECT o.order_id, c.country
        FROM smelt.sources.shop.orders AS o, smelt.sources.shop.customers AS c
        WHERE c.customer_id = o.customer_id
    after: {m.sql: ["WHERE c.customer_id = o.customer_id", ""]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: cross-joined-total-gains-a-group-by
    before:
      m.sql: |
        WITH everything AS (SELECT SUM(total) AS total FROM smelt.sources.shop.orders)
        SELECT o.order_id, o.total / e.total AS share
        FROM smelt.sources.shop.orders AS o
        CROSS JOIN everything AS e
    after: {m.sql: ["shop.orders)", "shop.orders GROUP BY store_id)"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: import-cte-joined-in-place-of-its-rollup
    before: {m.sql: *imports}
    after: {m.sql: [JOIN by_order, JOIN refunds]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, at: JOIN refunds}]
  - name: rollup-cte-groups-by-a-hidden-column
    before: {m.sql: *imports}
    after: {m.sql: [GROUP BY order_id, "GROUP BY order_id, refund_date"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: unnest-in-from
    before: {m.sql: *country}
    after: {m.sql: ["AS o\n", "AS o\nCROSS JOIN UNNEST(range(o.items)) AS unit(n)\n"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate|row_key}]
  - name: order-total-summed-once-a-line
    before: {m.sql: *takings}
    after:
      m.sql: ["AS takings", "AS takings, SUM(l.quantity) AS units",
              "GROUP BY", "LEFT JOIN smelt.sources.shop.order_lines AS l USING (order_id)\nGROUP BY"]
    truth: {differs: [m, store_id, takings]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, at: order_lines, says: takings}]
  - name: count-inflated
    before: {m.sql: "SELECT o.store_id, COUNT(o.order_id) AS n\nFROM smelt.sources.shop.orders AS o\nGROUP BY 1\n"}
    after: {m.sql: ["GROUP BY", "LEFT JOIN smelt.sources.shop.refunds AS r USING (order_id)\nGROUP BY"]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, at: refunds}]
  - name: average-skewed-with-no-group-by
    before: {m.sql: "SELECT AVG(o.total) AS basket\nFROM smelt.sources.shop.orders AS o\n"}
    after: {m.sql: ["AS o\n", "AS o\nLEFT JOIN smelt.sources.shop.addresses AS a USING (customer_id)\n"]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, at: addresses}]
  - name: sum-added-above-a-join-that-fed-only-a-max
    before:
      m.sql: |
        SELECT o.store_id, MAX(l.quantity) AS largest
        FROM smelt.sources.shop.orders AS o
        JOIN smelt.sources.shop.order_lines AS l USING (order_id)
        GROUP BY 1
    after: {m.sql: ["AS largest", "AS largest, SUM(o.total) AS takings"]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: new-model-sums-across-a-fan-out
    before: {}
    after:
      m.sql: |
        SELECT o.store_id, SUM(o.total) AS takings
        FROM smelt.sources.shop.orders AS o
        JOIN smelt.sources.shop.order_lines AS l ON l.order_id = o.order_id
        GROUP BY 1
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, cause: added}]
  - name: total-inflated-three-models-down
    before:
      a.sql: *home_city
      b.sql: "---\nmaterialization: ephemeral\n---\nSELECT * FROM smelt.a WHERE total > 0\n"
      c.sql: "---\nmaterialization: table\n---\nSELECT total AS amount FROM smelt.b\n"
      d.sql: "SELECT SUM(amount) AS takings FROM smelt.c\n"
      top.sql: "SELECT MAX(amount) AS top FROM smelt.c\n"
    after: {a.sql: [" AND a.kind = 'home'", ""]}
    truth: {differs: d, same: top}
    expect:
      - {model: d, severity: risk, kind: rows_may_duplicate, of: [a]}
      - {model: top, severity: none}
  - name: quoted-and-mixed-case-names
    before:
      m.sql: |
        SELECT "The Order".ORDER_ID AS "Order No", Addr."City"
        FROM smelt.sources.shop.orders AS "The Order"
        LEFT JOIN smelt.sources.shop.addresses AS addr ON ADDR."Customer_Id" = "the order".customer_id AND addr.KIND = 'home'
    after: {m.sql: [" AND addr.KIND = 'home'", ""]}
    truth: {duplicates: [m, '"Order No"']}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, at: addresses}]
  - name: null-safe-join-meets-many-nulls
    before:
      m.sql: |
        WITH buyers AS (
          SELECT c.customer_id, o.order_id
          FROM smelt.sources.shop.orders AS o
          LEFT JOIN smelt.sources.shop.customers AS c USING (customer_id)
          QUALIFY c.customer_id IS NULL OR ROW_NUMBER() OVER (PARTITION BY c.customer_id ORDER BY o.order_id) = 1
        )
        SELECT o.order_id, o.total FROM smelt.sources.shop.orders AS o
    after: {m.sql: ["o.total FROM smelt.sources.shop.orders AS o", "o.total FROM smelt.sources.shop.orders AS o\nLEFT JOIN buyers AS b ON b.customer_id IS NOT DISTINCT FROM o.customer_id"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
