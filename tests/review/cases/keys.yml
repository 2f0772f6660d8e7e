# Edits that lose, widen or prove the columns that identify a row.
models:
  - &first_order |
    SELECT customer_id, order_id AS first_order
    FROM smelt.sources.shop.orders
    QUALIFY ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY order_date, order_id) = 1
  - &by_store |
    SELECT store_id, COUNT(*) AS n
    FROM smelt.sources.shop.orders
    GROUP BY store_id
  - &by_store_and_customer |
    SELECT store_id, customer_id, COUNT(*) AS n
    FROM smelt.sources.shop.orders
    GROUP BY store_id, customer_id
  - &ledger |
    SELECT 'sale' AS kind, order_id AS id, total AS amount FROM smelt.sources.shop.orders
    UNION ALL
    SELECT 'refund' AS kind, refund_id AS id, -amount AS amount FROM smelt.sources.shop.refunds
  - &orders "SELECT order_id, total FROM smelt.sources.shop.orders\n"
  - &stores "SELECT DISTINCT store_id FROM smelt.sources.shop.orders\n"

cases:
  - name: distinct-removed
    before: {m.sql: *stores}
    after: {m.sql: ["DISTINCT ", ""]}
    truth: {duplicates: [m, store_id]}
    expect: [{model: m, severity: risk, kind: row_key|rows_may_duplicate}]
  - name: column-added-under-distinct
    before: {m.sql: *stores}
    after: {m.sql: [store_id, "store_id, coupon"]}
    truth: {duplicates: [m, store_id]}
    expect: [{model: m, severity: risk, kind: row_key, says: coupon}]
  - name: column-added-under-group-by-all
    before: {m.sql: "SELECT store_id, COUNT(*) AS n FROM smelt.sources.shop.orders GROUP BY ALL\n"}
    after: {m.sql: ["store_id,", "store_id, order_date,"]}
    truth: {duplicates: [m, store_id]}
    expect: [{model: m, severity: risk, kind: row_key, says: order_date}]
  - name: column-reaches-distinct-through-a-star
    before:
      slim.sql: "SELECT store_id FROM smelt.sources.shop.orders\n"
      m.sql: "SELECT DISTINCT * FROM smelt.slim\n"
    after: {slim.sql: [store_id, "store_id, items"]}
    truth: {duplicates: [m, store_id]}
    expect: [{model: m, severity: risk, kind: row_key, of: [slim]}, {model: slim, severity: none}]
  - name: grouped-by-a-column-that-is-not-selected
    before: {m.sql: *by_store}
    after: {m.sql: [BY store_id, "BY store_id, coupon"]}
    truth: {duplicates: [m, store_id]}
    expect: [{model: m, severity: risk, kind: row_key|rows_may_duplicate}]
  - name: half-of-a-composite-key-dropped
    before: {m.sql: "SELECT order_id, line_no, quantity FROM smelt.sources.shop.order_lines\n"}
    after: {m.sql: ["line_no, ", ""]}
    expect: [{model: m, severity: risk, kind: row_key|rows_may_duplicate}]
  - name: key-excluded-from-a-star
    before: {m.sql: "SELECT * FROM smelt.sources.shop.customers\n"}
    after: {m.sql: ["*", "* EXCLUDE (customer_id)"]}
    expect: [{model: m, severity: risk, kind: row_key|rows_may_duplicate}]
  - name: key-replaced-in-a-star
    before: {m.sql: "SELECT * FROM smelt.sources.shop.orders\n"}
    after: {m.sql: ["*", "* REPLACE (order_id // 10 AS order_id)"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk}]
  - name: key-built-by-concatenation
    before: {m.sql: "SELECT order_id, line_no, quantity FROM smelt.sources.shop.order_lines\n"}
    after: {m.sql: ["order_id, line_no", "order_id || line_no AS line_id"]}
    expect: [{model: m, severity: risk, kind: row_key|rows_may_duplicate}]
  - name: group-key-coalesced-after-grouping
    before: {m.sql: "SELECT customer_id, COUNT(*) AS n FROM smelt.sources.shop.orders AS o GROUP BY o.customer_id\n"}
    after: {m.sql: [SELECT customer_id, "SELECT COALESCE(o.customer_id, 1) AS customer_id"]}
    truth: {duplicates: [m, customer_id]}
    expect: [{model: m, severity: risk}]
  - name: timestamp-key-cast-to-a-date-after-grouping
    before: {m.sql: "SELECT placed_at AS moment, COUNT(*) AS n FROM smelt.sources.shop.orders GROUP BY placed_at\n"}
    after: {m.sql: [placed_at AS, "placed_at::DATE AS"]}
    truth: {duplicates: [m, moment]}
    expect: [{model: m, severity: risk}]
  - name: cube
    before: {m.sql: *by_store_and_customer}
    after: {m.sql: ["BY store_id, customer_id", "BY CUBE (store_id, customer_id)"]}
    truth: {duplicates: [m, store_id, customer_id]}
    expect: [{model: m, severity: risk}]
  - name: grouping-sets
    before: {m.sql: *by_store_and_customer}
    after: {m.sql: ["BY store_id, customer_id", "BY GROUPING SETS ((store_id, customer_id), (store_id))"]}
    truth: {duplicates: [m, store_id, customer_id]}
    expect: [{model: m, severity: risk}]
  - name: partial-rollup
    before: {m.sql: *by_store_and_customer}
    after: {m.sql: ["BY store_id, customer_id", "BY store_id, ROLLUP (customer_id)"]}
    truth: {duplicates: [m, store_id, customer_id]}
    expect: [{model: m, severity: risk}]
  - name: dedupe-partition-widens
    before: {m.sql: *first_order}
    after: {m.sql: [BY customer_id, "BY customer_id, store_id"]}
    truth: {duplicates: [m, customer_id]}
    expect: [{model: m, severity: risk}]
  - name: dense-rank-keeps-ties
    before: {m.sql: *first_order}
    after: {m.sql: [ROW_NUMBER, DENSE_RANK, "order_date, order_id", store_id]}
    truth: {duplicates: [m, customer_id]}
    expect: [{model: m, severity: risk}]
  - name: dedupe-gains-an-or
    before: {m.sql: *first_order}
    after: {m.sql: ["= 1", "= 1 OR coupon IS NOT NULL"]}
    truth: {duplicates: [m, customer_id]}
    expect: [{model: m, severity: risk}]
  - name: named-window-behind-a-dedupe-widens
    before:
      m.sql: |
        SELECT customer_id, city
        FROM smelt.sources.shop.addresses
        WINDOW w AS (PARTITION BY customer_id ORDER BY kind)
        QUALIFY ROW_NUMBER() OVER w = 1
    after: {m.sql: [BY customer_id, "BY customer_id, city"]}
    truth: {duplicates: [m, customer_id]}
    expect: [{model: m, severity: risk}]
  - name: distinct-on-widens
    before: {m.sql: "SELECT DISTINCT ON (customer_id) customer_id, kind FROM smelt.sources.shop.addresses ORDER BY customer_id, kind\n"}
    after: {m.sql: ["ON (customer_id)", "ON (customer_id, kind)"]}
    truth: {duplicates: [m, customer_id]}
    expect: [{model: m, severity: risk, kind: row_key}]
  - name: filter-that-fixed-half-the-key-is-dropped
    before: {m.sql: "SELECT customer_id, city FROM smelt.sources.shop.addresses WHERE kind = 'home'\n"}
    after: {m.sql: [" WHERE kind = 'home'", ""]}
    truth: {duplicates: [m, customer_id]}
    expect: [{model: m, severity: risk}]
  - name: union-all-arm-added
    before: {m.sql: *orders}
    after: {m.sql: ["orders\n", "orders\nUNION ALL\nSELECT refund_id, -amount FROM smelt.sources.shop.refunds\n"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk}]
  - name: union-of-two-keyed-arms-is-keyed-on-the-whole-row
    before: {m.sql: *orders}
    after: {m.sql: ["orders\n", "orders\nUNION\nSELECT refund_id, -amount FROM smelt.sources.shop.refunds\n"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk}]
  - name: union-arms-share-their-label
    before: {m.sql: *ledger}
    after: {m.sql: ["'refund'", "'sale'"]}
    truth: {duplicates: [m, kind, id]}
    expect: [{model: m, severity: risk}]
  - name: union-by-name-arm-misses-the-key-column
    before:
      m.sql: |
        SELECT 'sale' AS kind, order_id AS id FROM smelt.sources.shop.orders
        UNION ALL BY NAME
        SELECT refund_id AS id, 'refund' AS kind FROM smelt.sources.shop.refunds
    after: {m.sql: [refund_id AS id, amount]}
    truth: {duplicates: [m, kind, id]}
    expect: [{model: m, severity: risk}]
  - name: except-becomes-except-all
    before:
      m.sql: |
        SELECT customer_id FROM smelt.sources.shop.orders
        EXCEPT
        SELECT customer_id FROM smelt.sources.shop.addresses WHERE kind = 'work'
    after: {m.sql: [EXCEPT, EXCEPT ALL]}
    truth: {duplicates: [m, customer_id]}
    expect: [{model: m, severity: risk}]
  - name: full-join-pads-the-key-with-nulls
    before:
      m.sql: |
        SELECT r.refund_id, o.total
        FROM smelt.sources.shop.refunds AS r
        LEFT JOIN smelt.sources.shop.orders AS o ON o.order_id = r.order_id
    after: {m.sql: [LEFT JOIN, FULL JOIN]}
    truth: {duplicates: [m, refund_id]}
    expect: [{model: m, severity: risk}]
  - name: key-taken-from-the-optional-side
    before:
      m.sql: |
        SELECT o.order_id, r.refunded
        FROM smelt.sources.shop.orders AS o
        LEFT JOIN (SELECT order_id, SUM(amount) AS refunded FROM smelt.sources.shop.refunds GROUP BY 1) AS r
          ON r.order_id = o.order_id
    after: {m.sql: [SELECT o.order_id, SELECT r.order_id]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk}]
  - name: split-text-unnested
    before: {m.sql: "SELECT customer_id, email AS part FROM smelt.sources.shop.customers\n"}
    after: {m.sql: [email AS, "UNNEST(string_split(email, 'o')) AS"]}
    truth: {duplicates: [m, customer_id]}
    expect: [{model: m, severity: risk, kind: row_key|rows_may_duplicate}]
  - name: source-stops-declaring-its-key
    before: {m.sql: *orders}
    after: {sources/shop/orders.yml: ["unique_key: [order_id]\n", ""]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, of: [shop.orders]}]

  - name: distinct-added
    before: {m.sql: "SELECT store_id FROM smelt.sources.shop.orders\n"}
    after: {m.sql: *stores}
    expect: [{model: m, severity: improvement}, {model: m, severity: none}]
  - name: grouping-narrows
    before: {m.sql: *by_store_and_customer}
    after: {m.sql: *by_store}
    expect: [{model: m, severity: improvement, kind: row_key}, {model: m, severity: none}]
  - name: union-arms-gain-labels
    before: {m.sql: "SELECT order_id AS id FROM smelt.sources.shop.orders UNION ALL SELECT refund_id FROM smelt.sources.shop.refunds\n"}
    after: {m.sql: ["AS id", "AS id, 'sale' AS kind", refund_id, "refund_id, 'refund'"]}
    expect: [{model: m, severity: improvement}, {model: m, severity: none}]
  - name: fan-out-mended
    before: {m.sql: "SELECT o.order_id, a.city FROM smelt.sources.shop.orders o LEFT JOIN smelt.sources.shop.addresses a ON a.customer_id = o.customer_id\n"}
    after: {m.sql: ["= o.customer_id", "= o.customer_id AND a.kind = 'home'"]}
    expect: [{model: m, severity: improvement}, {model: m, severity: none}]
