# Edits after which two runs over the same rows can disagree.
models:
  - &noted "SELECT order_id,\n  coupon AS note\nFROM smelt.sources.shop.orders\n"
  - &aged "SELECT order_id,\n  DATE '2026-01-31' - order_date AS age\nFROM smelt.sources.shop.orders\n"
  - &top_coupon "SELECT store_id,\n  MAX(coupon) AS coupon\nFROM smelt.sources.shop.orders\nGROUP BY 1\n"

cases:
  - name: fixed-date-becomes-today
    before: {m.sql: *aged}
    after: {m.sql: ["DATE '2026-01-31'", CURRENT_DATE]}
    expect: [{model: m, severity: risk, kind: column_semantics, at: CURRENT_DATE, says: age}]
  - name: clock-read-inside-a-case
    before: {m.sql: *noted}
    after: {m.sql: [coupon AS, "CASE WHEN placed_at > now() THEN 'future' ELSE coupon END AS"]}
    expect: [{model: m, severity: risk, kind: column_semantics}]
  - name: uuid-fills-a-gap
    before: {m.sql: *noted}
    after: {m.sql: [coupon AS, "COALESCE(coupon, uuid()::VARCHAR) AS"]}
    expect: [{model: m, severity: risk, kind: column_semantics, at: uuid}]
  - name: clock-becomes-randomness
    before: {m.sql: "SELECT order_id, epoch(now()) AS salt FROM smelt.sources.shop.orders\n"}
    after: {m.sql: ["epoch(now())", "random()"]}
    expect: [{model: m, severity: risk, kind: column_semantics}]
  - name: clock-reaches-a-lateral-alias
    before: {m.sql: "SELECT order_id, 0.5::DOUBLE AS luck, luck * total AS prize FROM smelt.sources.shop.orders\n", n.sql: "SELECT order_id, prize FROM smelt.m\n"}
    after: {m.sql: ["0.5::DOUBLE", "epoch(now())"]}
    expect: [{model: n, severity: risk, kind: column_semantics, of: [m], says: prize}]
  - name: clock-reaches-only-the-readers-of-its-column
    before:
      m.sql: *aged
      oldest.sql: "SELECT MAX(age) AS age FROM smelt.m\n"
      ids.sql: "SELECT order_id FROM smelt.m\n"
    after: {m.sql: ["DATE '2026-01-31'", "today()"]}
    expect: [{model: oldest, severity: risk, kind: column_semantics, of: [m]}, {model: ids, shifted: false}]
  - name: randomness-in-the-second-arm-of-a-union
    before: {m.sql: "SELECT 1.0::DOUBLE AS weight FROM smelt.sources.shop.orders\nUNION ALL\nSELECT 2.0::DOUBLE FROM smelt.sources.shop.refunds\n"}
    after: {m.sql: ["2.0::DOUBLE", "random()"]}
    expect: [{model: m, severity: risk, kind: column_semantics}]
  - name: max-becomes-any-value
    before: {m.sql: *top_coupon}
    after: {m.sql: [MAX, ANY_VALUE]}
    expect: [{model: m, severity: risk, kind: column_semantics, at: ANY_VALUE}]
  - name: list-loses-its-order
    before: {m.sql: "SELECT store_id, string_agg(coupon, ',' ORDER BY coupon) AS coupons FROM smelt.sources.shop.orders GROUP BY 1\n"}
    after: {m.sql: [" ORDER BY coupon", ""]}
    expect: [{model: m, severity: risk, kind: column_semantics}]
  - name: dedupe-loses-its-tie-breaker
    before:
      m.sql: |
        SELECT customer_id, total
        FROM smelt.sources.shop.orders
        QUALIFY ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY order_date, order_id) = 1
    after: {m.sql: [", order_id)", ")"]}
    truth: {unique: [m, customer_id]}
    expect: [{model: m, severity: risk, kind: column_semantics}]
  - name: limit-loses-its-tie-breaker
    before: {m.sql: "SELECT order_id, total FROM smelt.sources.shop.orders ORDER BY total DESC, order_id LIMIT 5\n"}
    after: {m.sql: [", order_id LIMIT", " LIMIT"]}
    expect: [{model: m, severity: risk, kind: column_semantics}]
  - name: incremental-model-samples-its-rows
    before:
      m.sql: |
        ---
        refresh: incremental
        timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
        ---
        SELECT order_id, order_date FROM smelt.sources.shop.orders
    after: {m.sql: [shop.orders, "shop.orders WHERE random() < 0.1"]}
    expect: [{model: m, severity: risk}]
  - name: hash-is-deterministic
    before: {m.sql: *noted}
    after: {m.sql: [coupon AS, "md5(coupon) AS"]}
    expect: no_downgrade
  - name: names-of-volatile-functions-in-text
    before: {m.sql: *noted}
    after: {m.sql: [coupon AS, "/* not random() */ coupon || ' now()' AS"]}
    expect: no_downgrade
  - name: any-value-of-a-column-that-the-key-fixes
    before: {m.sql: "SELECT c.customer_id, MAX(c.country) AS country FROM smelt.sources.shop.customers AS c JOIN smelt.sources.shop.orders USING (customer_id) GROUP BY 1\n"}
    after: {m.sql: [MAX, ANY_VALUE]}
    truth: {same: m}
    expect: no_downgrade
  - name: today-becomes-a-fixed-date
    before: {m.sql: "SELECT order_id, CURRENT_DATE - order_date AS age FROM smelt.sources.shop.orders\n"}
    after: {m.sql: *aged}
    expect: [{model: m, severity: improvement, kind: column_semantics}, {model: m, severity: none}]
