# The same query written another way. Nothing may shift.
models:
  - &country |
    SELECT o.order_id, o.total, c.country
    FROM smelt.sources.shop.orders AS o
    LEFT JOIN smelt.sources.shop.customers AS c ON c.customer_id = o.customer_id
  - &home_city |
    SELECT o.order_id, a.city
    FROM smelt.sources.shop.orders AS o
    JOIN smelt.sources.shop.addresses AS a ON a.customer_id = o.customer_id AND a.kind = 'home'
  - &refunded |
    SELECT o.order_id, o.total
    FROM smelt.sources.shop.orders AS o
    SEMI JOIN smelt.sources.shop.refunds AS r ON r.order_id = o.order_id
  - &never_refunded |
    SELECT o.order_id, o.total
    FROM smelt.sources.shop.orders AS o
    ANTI JOIN smelt.sources.shop.refunds AS r ON r.order_id = o.order_id
  - &first_order |
    SELECT customer_id, total
    FROM smelt.sources.shop.orders
    QUALIFY ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY order_id) = 1
  - &ledger |
    SELECT 'sale' AS kind, order_id AS id FROM smelt.sources.shop.orders
    UNION ALL
    SELECT 'refund', refund_id FROM smelt.sources.shop.refunds
  - &trailing |
    ---
    refresh: incremental
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    ---
    SELECT order_id, order_date,
      SUM(total) OVER (PARTITION BY store_id ORDER BY order_date RANGE BETWEEN INTERVAL '2 days' PRECEDING AND CURRENT ROW) AS recent
    FROM smelt.sources.shop.orders
  - &lifetime |
    ---
    refresh: incremental
    grain: key
    ---
    SELECT customer_id, SUM(total) AS spent, COUNT(*) AS n
    FROM smelt.sources.shop.orders
    GROUP BY customer_id
  - &reader "SELECT SUM(total) AS takings FROM smelt.m\n"

cases:
  - name: import-ctes-and-a-final-star
    before: {m.sql: *country, reader.sql: *reader}
    after:
      m.sql: |
        with
        orders as (select * from smelt.sources.shop.orders),
        customers as (select * from smelt.sources.shop.customers),
        final as (
            select orders.order_id, orders.total, customers.country
            from orders
            left join customers on orders.customer_id = customers.customer_id
        )
        select * from final
    truth: {same: m}
    expect: quiet
  - name: left-join-written-as-a-right-join
    before: {m.sql: *country}
    after: {m.sql: "SELECT order_id, total, country FROM smelt.sources.shop.customers RIGHT JOIN smelt.sources.shop.orders USING (customer_id)\n"}
    truth: {same: m}
    expect: quiet
  - name: natural-join
    before: {m.sql: *country}
    after: {m.sql: "SELECT order_id, total, country FROM smelt.sources.shop.orders NATURAL LEFT JOIN smelt.sources.shop.customers\n"}
    truth: {same: m}
    expect: quiet
  - name: from-first
    before: {m.sql: *country}
    after: {m.sql: "FROM smelt.sources.shop.orders o LEFT JOIN smelt.sources.shop.customers c USING (customer_id) SELECT order_id, total, country\n"}
    truth: {same: m}
    expect: quiet
  - name: quoted-aliases-and-upper-case-references
    before: {m.sql: *country}
    after: {m.sql: ["AS o", 'AS "order"', "o.", '"order".', "c.customer_id", 'C."CUSTOMER_ID"']}
    truth: {same: m}
    expect: quiet
  - name: comments-that-mention-other-models
    before: {m.sql: *country, reader.sql: *reader}
    after: {m.sql: ["SELECT", "-- Read by smelt.reader; replaces smelt.gone.\n/* JOIN smelt.sources.shop.addresses */\nSELECT"]}
    truth: {same: m}
    expect: quiet
  - name: unused-cte-with-a-fan-out
    before: {m.sql: *country}
    after: {m.sql: ["SELECT", "WITH unused AS (SELECT random() FROM smelt.sources.shop.orders, smelt.sources.shop.customers)\nSELECT"]}
    truth: {same: m}
    expect: quiet
  - name: constant-moves-from-on-to-where
    before: {m.sql: *home_city}
    after: {m.sql: [" AND a.kind = 'home'", "\nWHERE 'home' = a.kind"]}
    truth: {same: m}
    expect: quiet
  - name: constant-moves-into-a-subquery
    before: {m.sql: *home_city}
    after: {m.sql: [" AND a.kind = 'home'", "", smelt.sources.shop.addresses, "(SELECT customer_id, city FROM smelt.sources.shop.addresses WHERE kind = 'home')"]}
    truth: {same: m}
    expect: quiet
  - name: constant-as-a-list-of-one
    before: {m.sql: *home_city}
    after: {m.sql: ["a.kind = 'home'", "(a.kind IN ('home'))"]}
    truth: {same: m}
    expect: quiet
  - name: semi-join-becomes-exists
    before: {m.sql: *refunded}
    after: {m.sql: ["SEMI JOIN", "WHERE EXISTS (SELECT 1 FROM", "ON r.order_id = o.order_id", "WHERE r.order_id = o.order_id)"]}
    truth: {same: m}
    expect: quiet
  - name: semi-join-becomes-in
    before: {m.sql: *refunded}
    after: {m.sql: ["SEMI JOIN", "WHERE o.order_id IN (SELECT order_id FROM", " AS r ON r.order_id = o.order_id", ")"]}
    truth: {same: m}
    expect: quiet
  - name: anti-join-becomes-not-exists
    before: {m.sql: *never_refunded}
    after: {m.sql: ["ANTI JOIN", "WHERE NOT EXISTS (FROM", "ON r.order_id = o.order_id", "WHERE r.order_id = o.order_id)"]}
    truth: {same: m}
    expect: quiet
  - name: anti-join-becomes-left-join-is-null
    before: {m.sql: *never_refunded}
    after: {m.sql: [ANTI, LEFT, "= o.order_id", "= o.order_id\nWHERE r.refund_id IS NULL"]}
    truth: {same: m}
    expect: quiet
  - name: dedupe-through-a-cte-and-a-named-window
    before: {m.sql: *first_order}
    after:
      m.sql: |
        WITH numbered AS (
          SELECT customer_id, total, ROW_NUMBER() OVER oldest AS nth
          FROM smelt.sources.shop.orders
          WINDOW oldest AS (PARTITION BY customer_id ORDER BY order_id)
        )
        SELECT * EXCLUDE (nth) FROM numbered WHERE nth < 2
    truth: {same: m}
    expect: quiet
  - name: dedupe-compared-the-other-way-round
    before: {m.sql: *first_order}
    after: {m.sql: [QUALIFY, QUALIFY 1 >=, ") = 1", ")"]}
    truth: {same: m}
    expect: quiet
  - name: distinct-becomes-group-by
    before: {m.sql: "SELECT DISTINCT store_id, coupon FROM smelt.sources.shop.orders\n"}
    after: {m.sql: "SELECT store_id, coupon FROM smelt.sources.shop.orders GROUP BY 2, 1\n"}
    truth: {same: m}
    expect: quiet
  - name: grouped-by-an-alias-in-place-of-its-expression
    before: {m.sql: "SELECT date_trunc('week', placed_at) AS week, COUNT(*) AS n FROM smelt.sources.shop.orders GROUP BY date_trunc('week', placed_at)\n"}
    after: {m.sql: ["BY date_trunc('week', placed_at)", BY week]}
    truth: {same: m}
    expect: quiet
  - name: lateral-alias-in-place-of-a-repeated-expression
    before: {m.sql: "SELECT order_id, items * 2 AS units, items * 2 + 1 AS with_gift FROM smelt.sources.shop.orders\n"}
    after: {m.sql: ["items * 2 + 1", "units + 1"]}
    truth: {same: m}
    expect: quiet
  - name: union-by-name
    before: {m.sql: *ledger}
    after: {m.sql: [UNION ALL, UNION ALL BY NAME, "'refund', refund_id", "refund_id AS id, 'refund' AS kind"]}
    truth: {same: m}
    expect: quiet
  - name: cte-names-its-columns
    before: {m.sql: "SELECT store_id, COUNT(*) AS n FROM smelt.sources.shop.orders GROUP BY 1\n"}
    after: {m.sql: "WITH counted (store_id, n) AS MATERIALIZED (SELECT store_id AS s, COUNT(*) FROM smelt.sources.shop.orders GROUP BY s) FROM counted\n"}
    truth: {same: m}
    expect: quiet
  - name: order-by-added
    before: {m.sql: *country, reader.sql: *reader}
    after: {m.sql: ["= o.customer_id", "= o.customer_id\nORDER BY ALL;"]}
    truth: {same: m}
    expect: quiet
  - name: frame-moves-to-a-named-window-and-counts-hours
    before: {m.sql: *trailing}
    after:
      m.sql: ["(PARTITION BY store_id ORDER BY order_date RANGE BETWEEN INTERVAL '2 days' PRECEDING AND CURRENT ROW)", w,
              shop.orders, "shop.orders\nWINDOW w AS (PARTITION BY store_id ORDER BY order_date RANGE INTERVAL 48 HOURS PRECEDING)"]
    truth: {same: m}
    expect: quiet
  - name: frontmatter-spells-out-its-defaults
    before: {m.sql: *trailing}
    after: {m.sql: ["refresh: incremental", "# Kept current by the nightly run.\nmaterialization: table\ngrain: partition\nrefresh: 'incremental'"]}
    expect: quiet
  - name: fold-reads-through-a-subquery
    before: {m.sql: *lifetime}
    after: {m.sql: [smelt.sources.shop.orders, "(SELECT * FROM smelt.sources.shop.orders) AS o", BY customer_id, BY ALL]}
    truth: {same: m}
    expect: quiet
  - name: settings-move-to-smelt-yml
    before: {m.sql: *lifetime}
    after:
      m.sql: ["---\nrefresh: incremental\ngrain: key\n---\n", ""]
      ../smelt.yml: ["targets:", "models: {m: {refresh: incremental, grain: key}}\ntargets:"]
    truth: {same: m}
    expect: quiet
  - name: two-files-become-one
    before: {m.sql: *country, reader.sql: *reader}
    after:
      reader.sql: null
      m.sql: ["SELECT o.", "--- name: reader ---\nowner: finance\n---\nSELECT SUM(total) AS takings FROM smelt.m\n\n--- name: m ---\nowner: finance\n---\nSELECT o."]
    truth: {same: reader}
    expect: quiet
  - name: source-respelled-and-saved-on-windows
    before: {m.sql: *trailing}
    after:
      sources/shop/orders.yml: ["[order_id]", order_id, "profile: append_only", "profile:\n  kind: append_only", "\n", "\r\n", "description:", "\uFEFFdescription:"]
    truth: {same: m}
    expect: quiet
