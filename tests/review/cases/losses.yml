models:
  - &with_country |
    SELECT o.order_id, o.total, c.country
    FROM smelt.sources.shop.orders AS o
    LEFT JOIN smelt.sources.shop.customers AS c ON c.customer_id = o.customer_id
  - &revenue |
    SELECT SUM(total) AS revenue FROM smelt.m
  - &idle |
    SELECT c.customer_id
    FROM smelt.sources.shop.customers AS c
    WHERE NOT EXISTS (FROM smelt.sources.shop.orders AS o WHERE o.customer_id = c.customer_id)
  - &idle_by_list |
    SELECT c.customer_id
    FROM smelt.sources.shop.customers AS c
    WHERE c.customer_id NOT IN (SELECT customer_id FROM smelt.sources.shop.orders)
  - &by_store |
    SELECT store_id, SUM(total) AS revenue
    FROM smelt.sources.shop.orders
    GROUP BY 1
  - &priced |
    SELECT order_id, placed_at,
      total * 1.25 AS gross
    FROM smelt.sources.shop.orders
  - &daily |
    ---
    refresh: incremental
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    ---
    SELECT order_date, SUM(total) AS revenue FROM smelt.sources.shop.orders GROUP BY 1
  - &promised [unique_key, "referential_integrity: [customer_id]\nunique_key"]

cases:
  # Rows may drop
  - name: left-join-becomes-inner
    before: {m.sql: *with_country, revenue.sql: *revenue}
    after: {m.sql: [LEFT JOIN, JOIN]}
    truth: {differs: revenue}
    expect:
      - {model: m, severity: risk, kind: rows_may_drop, at: customers, says: shop.orders}
      - {model: revenue, severity: risk, kind: rows_may_drop, of: [m], says: in m}
  - name: left-join-becomes-right
    before: {m.sql: *with_country}
    after: {m.sql: [LEFT, RIGHT]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_drop}]
  - name: full-join-becomes-left
    before: {m.sql: "SELECT o.order_id, c.email FROM smelt.sources.shop.orders o FULL JOIN smelt.sources.shop.customers c ON c.referrer_id = o.items + 4\n"}
    after: {m.sql: [FULL, LEFT]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_drop, says: A row of shop.customers}]
  - name: where-rejects-the-padded-side
    before: {m.sql: *with_country}
    after: {m.sql: ["= o.customer_id\n", "= o.customer_id\nWHERE c.country <> 'work'\n"]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_drop, at: WHERE, says: into ON}]
  - name: outer-query-rejects-a-formula-of-the-padded-side
    before: {m.sql: *with_country}
    after: {m.sql: [SELECT, "FROM (SELECT", c.country, "upper(c.country) AS country", "= o.customer_id\n", "= o.customer_id)\nWHERE country LIKE 'H%'\n"]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_drop, at: LIKE}]
  - name: later-inner-join-needs-the-padded-side
    before: {m.sql: *with_country}
    after: {m.sql: ["= o.customer_id\n", "= o.customer_id\nJOIN smelt.sources.shop.coupons AS k ON k.code = c.email\n"]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_drop, at: coupons}]
  - name: one-of-two-joins-to-a-table-becomes-inner
    before:
      m.sql: |
        SELECT o.order_id, r.email
        FROM smelt.sources.shop.orders AS o
        JOIN smelt.sources.shop.customers AS c ON c.customer_id = o.store_id
        LEFT JOIN smelt.sources.shop.customers AS r ON r.customer_id = o.customer_id
    after: {m.sql: [LEFT JOIN, JOIN]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_drop, at: AS r}]
  - name: inner-join-becomes-left
    before: {m.sql: "SELECT o.order_id FROM smelt.sources.shop.orders o JOIN smelt.sources.shop.customers USING (customer_id)\n"}
    after: {m.sql: [JOIN, LEFT JOIN]}
    truth: {differs: m}
    expect: [{model: m, severity: improvement, kind: rows_may_drop}, {model: m, severity: none}]
  - name: referential-integrity-keeps-the-rows
    before: {m.sql: *with_country, sources/shop/customers.yml: *promised}
    after: {m.sql: [LEFT JOIN, JOIN]}
    expect: no_downgrade
  - name: referential-integrity-does-not-cover-a-further-condition
    before: {m.sql: *with_country, sources/shop/customers.yml: *promised}
    after: {m.sql: [LEFT JOIN, JOIN, "= o.customer_id", "= o.customer_id AND c.country = 'home'"]}
    expect: [{model: m, severity: risk, kind: rows_may_drop}]
  - name: filter-on-the-kept-side
    before: {m.sql: *with_country}
    after: {m.sql: ["= o.customer_id\n", "= o.customer_id\nWHERE o.total > 1\n"]}
    truth: {differs: m}
    expect: quiet
  - name: filter-that-lets-null-pass
    before: {m.sql: *with_country}
    after: {m.sql: ["= o.customer_id\n", "= o.customer_id\nWHERE c.country IS NULL OR c.country <> 'work'\n"]}
    expect: quiet
  - name: anti-join-by-is-null
    before: {m.sql: *with_country}
    after: {m.sql: ["= o.customer_id\n", "= o.customer_id\nWHERE c.customer_id IS NULL\n"]}
    expect: no_downgrade
  - name: reader-filters-on-a-looked-up-column
    before: {m.sql: *with_country, revenue.sql: *revenue}
    after: {revenue.sql: [smelt.m, "smelt.m WHERE country = 'home'"]}
    expect: quiet
  - name: reader-that-had-no-use-for-the-unmatched-rows
    before: {m.sql: *with_country, home.sql: "SELECT order_id FROM smelt.m WHERE country = 'home'\n"}
    after: {m.sql: [LEFT JOIN, JOIN]}
    truth: {same: home}
    expect: [{model: home, severity: none}]
  - name: left-join-with-a-filter-spelled-as-inner
    before: {m.sql: "SELECT o.order_id FROM smelt.sources.shop.orders o LEFT JOIN smelt.sources.shop.customers c USING (customer_id) WHERE c.country > ''\n"}
    after: {m.sql: [LEFT JOIN, JOIN]}
    truth: {same: m}
    expect: no_downgrade
  - name: not-exists-becomes-not-in
    before: {m.sql: *idle}
    after: {m.sql: *idle_by_list}
    expect: [{model: m, severity: risk, kind: rows_may_drop, at: NOT IN, says: NOT EXISTS}]
  - name: not-in-in-a-new-model
    before: {}
    after: {m.sql: *idle_by_list}
    expect: [{model: m, severity: risk, kind: rows_may_drop}]
  - name: not-in-with-the-nulls-left-out
    before: {m.sql: *idle}
    after: {m.sql: "SELECT customer_id FROM smelt.sources.shop.customers WHERE customer_id NOT IN (SELECT customer_id FROM smelt.sources.shop.orders WHERE customer_id IS NOT NULL)\n"}
    expect: no_downgrade
  - name: old-not-in-is-left-alone
    before: {m.sql: *idle_by_list}
    after: {m.sql: [SELECT c.customer_id, "SELECT c.customer_id, c.email"]}
    expect: no_downgrade

  # Keys and types
  - name: key-taken-from-a-nullable-column
    before: {m.sql: *by_store}
    after: {m.sql: [SELECT store_id, SELECT customer_id AS store_id]}
    expect: [{model: m, severity: risk, kind: key_nullable, at: customer_id}]
  - name: source-lets-a-key-column-be-null
    before: {m.sql: *by_store}
    after: {sources/shop/orders.yml: ["store_id, type: INTEGER, nullable: false", "store_id, type: INTEGER"]}
    expect: [{model: m, severity: risk, kind: key_nullable, of: [shop.orders]}]
  - name: amount-cast-to-an-integer
    before: {m.sql: *priced}
    after: {m.sql: [total * 1.25, CAST(ROUND(total * 1.25) AS INTEGER)]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: lossy_type, at: gross, says: rounded}]
  - name: timestamp-cast-to-a-date
    before: {m.sql: *priced}
    after: {m.sql: ["placed_at,", "placed_at::DATE AS placed_at,"]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: lossy_type, says: time of day}]
  - name: month-cast-to-a-date
    before: {m.sql: "SELECT date_trunc('month', placed_at) AS m FROM smelt.sources.shop.orders GROUP BY 1"}
    after: {m.sql: [" AS m", "::DATE AS m"]}
    expect: no_downgrade
  - name: id-narrowed-at-its-source
    before: {m.sql: *priced}
    after: {sources/shop/orders.yml: [BIGINT, INTEGER]}
    expect: [{model: m, severity: risk, kind: lossy_type, of: [shop.orders]}]
  - name: type-widened
    before: {m.sql: *priced}
    after: {m.sql: [total * 1.25, "(total * 1.25)::DECIMAL(20, 6)"]}
    truth: {same: m}
    expect: no_downgrade
  - name: another-formula-has-another-scale
    before: {m.sql: *priced}
    after: {m.sql: ["1.25", "2"]}
    expect: no_downgrade
  - name: sum-cast-down-from-its-accumulator
    before: {m.sql: *by_store}
    after: {m.sql: [SUM(total), "SUM(total)::DECIMAL(18, 2)"]}
    truth: {same: m}
    expect: no_downgrade

  # Trust
  - name: key-declared-to-cover-a-new-join
    before: {m.sql: *with_country}
    after:
      sources/shop/addresses.yml: ["[customer_id, kind]", "[customer_id]"]
      m.sql: ["= o.customer_id\n", "= o.customer_id\nLEFT JOIN smelt.sources.shop.addresses AS a ON a.customer_id = o.customer_id\n"]
    expect: [{model: sources.shop.addresses, severity: info, kind: key_declared, at: unique_key, says: verdicts on m}]
  - name: key-declared-that-nothing-rests-on
    before: {m.sql: "SELECT DISTINCT city FROM smelt.sources.shop.addresses\n"}
    after: {sources/shop/addresses.yml: ["[customer_id, kind]", "[customer_id]"]}
    expect: quiet
  - name: safety-override-added
    before: {m.sql: *daily}
    after: {m.sql: ["refresh:", "safety_overrides: {allow_nondeterministic: true}\nrefresh:"]}
    expect: [{model: m, severity: risk, kind: safety_override, at: safety_overrides}]
