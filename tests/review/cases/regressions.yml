# False all-clears and false alarms that generated projects, or odd SQL, once drew from smelt.
cases:
  - name: any-of-a-list-is-not-a-lookup
    before:
      m.sql: |
        SELECT o.order_id, c.country
        FROM smelt.sources.shop.orders AS o
        JOIN smelt.sources.shop.customers AS c ON c.customer_id = o.customer_id
    after: {m.sql: ["= o.customer_id", "= ANY ([o.customer_id, o.store_id])"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]

  - name: a-collation-set-upstream-loosens-a-join
    before:
      up.sql: SELECT order_id, coupon AS coupon FROM smelt.sources.shop.orders
      m.sql: |
        SELECT u.order_id
        FROM smelt.up AS u
        JOIN (SELECT DISTINCT kind FROM smelt.sources.shop.addresses) AS a ON a.kind = u.coupon
    after: {up.sql: ["coupon AS", "coupon COLLATE NOCASE AS"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, of: [up]}]

  - name: a-rollup-doubles-a-total-downstream
    before:
      m.sql: SELECT store_id, SUM(items) AS items FROM smelt.sources.shop.orders GROUP BY store_id
      reader.sql: SELECT SUM(items) AS items FROM smelt.m
    after: {m.sql: ["BY store_id", "BY ROLLUP (store_id)"]}
    truth: {differs: reader}
    expect: [{model: reader, severity: risk, kind: rows_may_duplicate}]

  - name: max-by-starts-to-meet-ties
    before:
      m.sql: |
        SELECT store_id, MAX_BY(total, order_id) AS latest
        FROM smelt.sources.shop.orders GROUP BY store_id
    after: {m.sql: ["total, order_id", "total, order_date"]}
    expect: [{model: m, severity: risk, kind: column_semantics}]

  - name: ties-reach-a-column-computed-before-the-dedupe
    before:
      m.sql: |
        WITH ranked AS (
          SELECT store_id, total * 2 AS doubled,
            ROW_NUMBER() OVER (PARTITION BY store_id ORDER BY order_id) AS rn
          FROM smelt.sources.shop.orders
        )
        SELECT store_id, doubled FROM ranked WHERE rn = 1
    after: {m.sql: ["BY order_id", "BY order_date"]}
    expect: [{model: m, severity: risk, kind: column_semantics, says: doubled}]

  - name: a-constant-moves-to-the-other-side-of-a-plus
    before: {m.sql: SELECT order_id + 1 AS next_id FROM smelt.sources.shop.orders}
    after: {m.sql: ["order_id + 1", "1 + order_id"]}
    truth: {same: m}
    expect: no_downgrade

  - name: qualify-spells-out-a-selected-window
    before:
      m.sql: |
        SELECT store_id, ROW_NUMBER() OVER (PARTITION BY store_id ORDER BY order_id) AS rn
        FROM smelt.sources.shop.orders
        QUALIFY rn = 1
    after:
      m.sql: ["QUALIFY rn", "QUALIFY ROW_NUMBER() OVER (PARTITION BY store_id ORDER BY order_id)"]
    truth: {same: m}
    expect: quiet

  - name: a-union-padded-with-null-moves-into-a-cte
    before:
      m.sql: |
        SELECT 'sale' AS kind, order_id, NULL AS refund_id FROM smelt.sources.shop.orders
        UNION ALL
        SELECT 'refund', NULL, refund_id FROM smelt.sources.shop.refunds
    after:
      m.sql:
        - "SELECT 'sale'"
        - "WITH arms AS (SELECT 'sale'"
        - shop.refunds
        - shop.refunds) SELECT kind, order_id + 0 AS order_id, refund_id + 0 AS refund_id FROM arms
    truth: {same: m}
    expect: no_downgrade

  - name: a-view-of-two-repeating-joins-is-inlined
    before:
      cities.sql: |
        SELECT o.store_id, a.city
        FROM smelt.sources.shop.orders AS o
        JOIN smelt.sources.shop.addresses AS a ON a.customer_id = o.customer_id
      m.sql: |
        SELECT b.city, r.refund_id
        FROM smelt.cities AS b
        JOIN smelt.sources.shop.refunds AS r ON r.order_id % 7 = b.store_id
    after:
      m.sql:
        - smelt.cities
        - >-
          (SELECT o.store_id, a.city FROM smelt.sources.shop.orders AS o
          JOIN smelt.sources.shop.addresses AS a ON a.customer_id = o.customer_id)
    truth: {same: m}
    expect: no_downgrade

  - name: a-self-join-that-is-summed-loosens
    before:
      m.sql: |
        SELECT o.store_id, SUM(earlier.total) AS total
        FROM smelt.sources.shop.orders AS o
        LEFT JOIN smelt.sources.shop.orders AS earlier ON earlier.order_id = o.items
        GROUP BY o.store_id
    after: {m.sql: ["order_id = o.items", "order_id <= o.items"]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: a-second-arm-adds-the-same-rows-to-a-sum
    before: {m.sql: "SELECT SUM(total) AS t FROM (SELECT total FROM smelt.sources.shop.orders)\n"}
    after: {m.sql: ["orders)", "orders\nUNION ALL SELECT total FROM smelt.sources.shop.orders WHERE items > 3)"]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, at: UNION ALL}]
  - name: union-becomes-union-all-under-a-sum
    before:
      m.sql: |
        SELECT SUM(total) AS t FROM (
          SELECT order_id, total FROM smelt.sources.shop.orders WHERE items < 5
          UNION SELECT order_id, total FROM smelt.sources.shop.orders WHERE items > 3
        )
    after: {m.sql: [UNION, UNION ALL]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: a-filter-split-into-arms-that-exclude-each-other
    before: {m.sql: "SELECT SUM(total) AS t FROM smelt.sources.shop.orders\n"}
    after:
      m.sql: |
        SELECT SUM(total) AS t FROM (
          SELECT total FROM smelt.sources.shop.orders WHERE items IN (1, 2)
          UNION ALL SELECT total FROM smelt.sources.shop.orders WHERE items > 2
          UNION ALL SELECT total FROM smelt.sources.shop.orders WHERE items < 1 OR items IS NULL
        )
    truth: {same: m}
    expect: no_downgrade
  - name: a-count-loses-the-distinct-that-hid-a-fan-out
    before:
      m.sql: |
        SELECT store_id, COUNT(DISTINCT order_id) AS n
        FROM smelt.sources.shop.orders JOIN smelt.sources.shop.addresses USING (customer_id)
        GROUP BY 1
    after: {m.sql: ["DISTINCT ", ""]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, at: addresses}]
  - name: inlining-a-view-shows-that-labelled-arms-always-overlapped
    before:
      big.sql: SELECT order_id, total FROM smelt.sources.shop.orders WHERE items > 1
      m.sql: |
        SELECT 'all' AS segment, order_id, total FROM smelt.sources.shop.orders
        UNION ALL SELECT 'big', order_id, total FROM smelt.big
    after: {m.sql: [smelt.big, "smelt.sources.shop.orders WHERE items > 1"]}
    expect: no_downgrade
  - name: a-join-multiplies-one-of-two-arms-that-overlap
    before:
      m.sql: |
        SELECT order_id, total FROM smelt.sources.shop.orders WHERE items > 1
        UNION ALL SELECT order_id, total FROM smelt.sources.shop.orders AS o
    after: {m.sql: [" AS o", " AS o LEFT JOIN smelt.sources.shop.addresses USING (customer_id)"]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, says: addresses}]
  - name: exists-needs-the-padded-side
    before:
      m.sql: |
        SELECT o.order_id, c.country FROM smelt.sources.shop.orders AS o
        LEFT JOIN smelt.sources.shop.customers AS c ON c.customer_id = o.customer_id
        WHERE EXISTS (FROM smelt.sources.shop.addresses AS a WHERE a.customer_id = o.customer_id)
    after: {m.sql: ["a.customer_id = o.", "a.customer_id = c."]}
    expect: [{model: m, severity: risk, kind: rows_may_drop}]
  - name: a-self-join-inflates-an-average
    before: {m.sql: "SELECT o.store_id, AVG(o.total) AS mean FROM smelt.sources.shop.orders AS o GROUP BY 1\n"}
    after: {m.sql: [" GROUP", " LEFT JOIN smelt.sources.shop.orders AS p ON p.items = o.order_id GROUP"]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: a-uuid-key-is-cast-to-text
    before: {m.sql: "SELECT DISTINCT md5(order_id::VARCHAR)::UUID AS id FROM smelt.sources.shop.orders\n", reader.sql: "SELECT id FROM smelt.m\n"}
    after: {reader.sql: ["id FROM", "id::VARCHAR AS id FROM"]}
    truth: {unique: [reader, id]}
    expect: no_downgrade
  - name: a-month-truncated-upstream-is-cast-to-a-date
    before:
      up.sql: "---\nmaterialization: table\n---\nSELECT date_trunc('month', placed_at) AS month, SUM(total) AS t FROM smelt.sources.shop.orders GROUP BY 1\n"
      m.sql: "SELECT month, t FROM smelt.up\n"
    after: {m.sql: ["month,", "month::DATE AS month,"]}
    truth: {unique: [m, month]}
    expect: no_downgrade
  - name: an-upstream-day-that-is-cast-to-a-date-becomes-an-hour
    before:
      up.sql: "SELECT date_trunc('day', placed_at) AS period, SUM(total) AS t FROM smelt.sources.shop.orders GROUP BY 1\n"
      m.sql: "SELECT period::DATE AS day, t FROM smelt.up\n"
    after: {up.sql: ["'day'", "'hour'"]}
    truth: {duplicates: [m, day]}
    expect: [{model: m, severity: risk, of: [up]}]
  - name: an-anti-join-to-padded-rows-becomes-not-exists
    before:
      m.sql: |
        WITH buyers AS (SELECT c.country FROM smelt.sources.shop.orders LEFT JOIN smelt.sources.shop.customers AS c USING (customer_id))
        SELECT a.customer_id, a.kind FROM smelt.sources.shop.addresses AS a
        ANTI JOIN buyers AS b ON b.country = a.city
    after: {m.sql: ["ANTI JOIN buyers AS b ON", "WHERE NOT EXISTS (FROM buyers AS b WHERE", "a.city", "a.city)"]}
    truth: {same: m}
    expect: no_downgrade
  - name: the-sides-of-a-full-join-swap-under-a-coalesced-key
    before:
      m.sql: |
        SELECT COALESCE(c.customer_id, o.order_id) AS id
        FROM smelt.sources.shop.customers AS c FULL JOIN smelt.sources.shop.orders AS o
          ON o.order_id = c.customer_id AND o.items > 1
        WHERE c.email IS NOT NULL
    after: {m.sql: ["customers AS c FULL", "orders AS o FULL", "orders AS o\n", "customers AS c\n"]}
    truth: {same: m}
    expect: quiet
  - name: only-the-promise-of-a-match-is-withdrawn
    before:
      sources/shop/customers.yml: ["unique_key:", "referential_integrity: [customer_id]\nunique_key:"]
      m.sql: "SELECT a.kind, c.email FROM smelt.sources.shop.addresses AS a JOIN smelt.sources.shop.customers AS c USING (customer_id)\n"
    after: {sources/shop/customers.yml: ["referential_integrity: [customer_id]\n", ""]}
    expect: [{model: m, severity: risk, kind: rows_may_drop, says: no longer declares}]
  - name: a-table-that-is-read-becomes-a-view
    before:
      up.sql: "---\nmaterialization: table\n---\nSELECT order_id, order_date FROM smelt.sources.shop.orders\n"
      m.sql: |
        ---
        refresh: incremental
        timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
        ---
        SELECT * FROM smelt.up
    after: {up.sql: [table, view]}
    expect: [{model: m, severity: info, kind: dependency, says: no longer among the tables}]
  - name: a-date-spine-loses-its-empty-days
    before:
      m.sql: |
        SELECT d.day, COUNT(o.order_id) AS orders
        FROM range(DATE '2024-01-01', DATE '2024-02-01', INTERVAL 1 DAY) AS d(day)
        LEFT JOIN smelt.sources.shop.orders AS o ON o.order_date = d.day
        GROUP BY d.day
    after: {m.sql: ["GROUP BY", "WHERE o.total > 0\nGROUP BY"]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_drop, at: WHERE}]
  - name: a-grid-names-the-join-that-cost-it-its-key
    before:
      daily.sql: "SELECT order_date, store_id, SUM(total) AS t FROM smelt.sources.shop.orders GROUP BY ALL\n"
      m.sql: |
        SELECT d.order_date, s.store_id, t.t
        FROM (SELECT DISTINCT order_date FROM smelt.sources.shop.orders) AS d
        CROSS JOIN (SELECT DISTINCT store_id FROM smelt.sources.shop.orders) AS s
        LEFT JOIN smelt.daily AS t ON t.order_date = d.order_date AND t.store_id = s.store_id
    after: {daily.sql: ["store_id,", "store_id, coupon,"]}
    truth: {duplicates: [m, order_date, store_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, at: LEFT JOIN, says: coupon}]
  - name: a-totals-row-costs-a-nullable-key
    before: {m.sql: "SELECT coupon, SUM(total) AS t FROM smelt.sources.shop.orders GROUP BY coupon\n"}
    after: {m.sql: ["BY coupon", "BY ROLLUP (coupon)"]}
    truth: {duplicates: [m, coupon]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, says: GROUPING()}]
  - name: min-by-a-pair-that-holds-the-key
    before: {m.sql: "SELECT store_id, MIN_BY(total, order_id) AS first FROM smelt.sources.shop.orders GROUP BY 1\n"}
    after: {m.sql: ["order_id)", "(placed_at, order_id))"]}
    expect: no_downgrade
  - name: a-relative-date-filter-changes-rows-and-not-just-values
    before: {m.sql: "SELECT order_id FROM smelt.sources.shop.orders\n"}
    after: {m.sql: ["orders\n", "orders WHERE order_date > CURRENT_DATE - 90\n"]}
    expect: [{model: m, severity: risk, kind: column_semantics, says: different rows}]
  - name: an-incremental-model-gains-a-column-that-reads-the-clock
    before:
      m.sql: |
        ---
        refresh: incremental
        grain: key
        ---
        SELECT store_id, MAX(order_date) AS latest FROM smelt.sources.shop.orders GROUP BY 1
    after: {m.sql: ["AS latest", "AS latest, CURRENT_DATE - MAX(order_date) AS idle"]}
    expect: [{model: m, severity: info, kind: schema, says: clock in idle}]
  - name: a-self-join-inflates-a-count-of-rows
    before: {m.sql: "SELECT c.country, COUNT(*) AS n FROM smelt.sources.shop.customers AS c GROUP BY 1\n"}
    after: {m.sql: [" GROUP", " LEFT JOIN smelt.sources.shop.customers AS r ON r.referrer_id = c.customer_id GROUP"]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: a-self-lookup-leaves-a-count-of-rows-alone
    before: {m.sql: "SELECT c.country, COUNT(*) AS n FROM smelt.sources.shop.customers AS c GROUP BY 1\n"}
    after: {m.sql: [" GROUP", " LEFT JOIN smelt.sources.shop.customers AS r ON r.customer_id = c.referrer_id GROUP"]}
    truth: {same: m}
    expect: quiet
