# Edits to how much history an incremental run reads.
models:
  - &trailing |
    ---
    refresh: incremental
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    ---
    SELECT order_id, order_date,
      SUM(total) OVER (
        PARTITION BY store_id ORDER BY order_date
        RANGE BETWEEN INTERVAL '6 days' PRECEDING AND CURRENT ROW
      ) AS recent
    FROM smelt.sources.shop.orders
  - &named |
    ---
    refresh: incremental
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    ---
    SELECT order_id, order_date, SUM(total) OVER w AS recent, COUNT(*) OVER w AS n
    FROM smelt.sources.shop.orders
    WINDOW w AS (
      PARTITION BY store_id ORDER BY placed_at
      RANGE BETWEEN INTERVAL 30 MINUTE PRECEDING AND CURRENT ROW
    )
  - &matched |
    ---
    refresh: incremental
    timeseries: {event_time_column: refund_date, partition_column: refund_date, granularity: day}
    ---
    SELECT r.refund_id, r.refund_date, o.store_id
    FROM smelt.sources.shop.refunds AS r
    LEFT JOIN smelt.sources.shop.orders AS o
      ON o.order_id = r.order_id
      AND o.order_date <= r.refund_date
      AND o.order_date >= r.refund_date - INTERVAL 14 DAY
  - &correlated |
    ---
    refresh: incremental
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    ---
    SELECT o.order_id, o.order_date,
      EXISTS (
        SELECT 1 FROM smelt.sources.shop.refunds AS r
        WHERE r.order_id = o.order_id
          AND r.refund_date BETWEEN o.order_date AND o.order_date + INTERVAL 5 DAY
      ) AS refunded
    FROM smelt.sources.shop.orders AS o
  - &rank_in_day |
    ---
    refresh: incremental
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    ---
    SELECT order_id, order_date,
      SUM(total) OVER (PARTITION BY order_date, store_id) AS store_total
    FROM smelt.sources.shop.orders
  - &smooth_view |
    SELECT order_id, store_id, order_date,
      AVG(total) OVER (
        PARTITION BY store_id ORDER BY order_date
        RANGE BETWEEN INTERVAL '4 days' PRECEDING AND CURRENT ROW
      ) AS total
    FROM smelt.sources.shop.orders

cases:
  - name: trailing-week-becomes-four
    before: {m.sql: *trailing}
    after: {m.sql: [6 days, 27 days]}
    truth: {differs: m}
    expect: [{model: m, severity: cost, kind: reads, at: 27 days, says: 27 days}]
  - name: frame-gains-a-lookahead
    before: {m.sql: *trailing}
    after: {m.sql: [CURRENT ROW, "INTERVAL '2 days' FOLLOWING"]}
    expect: [{model: m, severity: cost, kind: reads, at: FOLLOWING}]
  - name: frame-runs-to-the-end-of-time
    before: {m.sql: *trailing}
    after: {m.sql: [CURRENT ROW, UNBOUNDED FOLLOWING]}
    expect: [{model: m, severity: cost|risk}]
  - name: named-window-widens-from-minutes-to-hours
    before: {m.sql: *named}
    after: {m.sql: [30 MINUTE, 36 HOUR]}
    expect: [{model: m, severity: cost, kind: reads, at: 36 HOUR}]
  - name: running-total-added-beside-a-bounded-frame
    before: {m.sql: *trailing}
    after: {m.sql: ["AS recent", "AS recent,\n  SUM(total) OVER (PARTITION BY store_id ORDER BY order_date) AS lifetime"]}
    expect: [{model: m, severity: cost, kind: reads, at: lifetime}]
  - name: longer-frame-added-beside-a-short-one
    before: {m.sql: *trailing}
    after: {m.sql: ["AS recent", "AS recent,\n  MAX(total) OVER (ORDER BY order_date RANGE INTERVAL 20 DAY PRECEDING) AS top"]}
    expect: [{model: m, severity: cost, kind: reads, at: 20 DAY, says: 20 days}]
  - name: shorter-frame-added-beside-a-long-one
    before: {m.sql: *trailing}
    after: {m.sql: ["AS recent", "AS recent,\n  MAX(total) OVER (ORDER BY order_date RANGE INTERVAL 2 DAY PRECEDING) AS top"]}
    expect: no_downgrade
  - name: window-stops-partitioning-by-the-day
    before: {m.sql: *rank_in_day}
    after: {m.sql: ["BY order_date, store_id", BY store_id]}
    expect: [{model: m, severity: cost|risk}]
  - name: lag-across-days-added
    before: {m.sql: *rank_in_day}
    after: {m.sql: ["AS store_total", "AS store_total,\n  LAG(total) OVER (PARTITION BY store_id ORDER BY order_date, order_id) AS previous"]}
    expect: [{model: m, severity: risk, kind: refusal|maintenance_lost}]
  - name: lag-within-the-day-added
    before: {m.sql: *rank_in_day}
    after: {m.sql: ["AS store_total", "AS store_total,\n  LAG(total) OVER (PARTITION BY order_date ORDER BY order_id) AS previous"]}
    expect: no_downgrade
  - name: join-band-widens
    before: {m.sql: *matched}
    after: {m.sql: [14 DAY, 60 DAY]}
    expect: [{model: m, severity: cost, kind: reads, says: shop.orders}]
  - name: join-band-loses-its-lower-end
    before: {m.sql: *matched}
    after: {m.sql: ["AND o.order_date >= r.refund_date - INTERVAL 14 DAY", ""]}
    expect: [{model: m, severity: cost|risk}]
  - name: join-band-is-undone-by-an-or
    before: {m.sql: *matched}
    after: {m.sql: ["o.order_date >= r.refund_date - INTERVAL 14 DAY", "(o.order_date >= r.refund_date - INTERVAL 14 DAY OR o.total > 2)"]}
    expect: [{model: m, severity: cost|risk}]
  - name: join-band-narrows
    before: {m.sql: *matched}
    after: {m.sql: [14 DAY, 3 DAY]}
    expect: [{model: m, severity: improvement, kind: reads}, {model: m, severity: none}]
  - name: correlated-lookahead-widens
    before: {m.sql: *correlated}
    after: {m.sql: [5 DAY, 45 DAY]}
    expect: [{model: m, severity: cost, kind: reads, says: shop.refunds}]
  - name: uncorrelated-average-over-all-history-added
    before: {m.sql: *rank_in_day}
    after: {m.sql: ["AS store_total", "AS store_total,\n  total - (SELECT AVG(total) FROM smelt.sources.shop.orders) AS above_average"]}
    expect: [{model: m, severity: cost|risk}]
  - name: frames-add-up-through-a-view
    before: {smooth.sql: *smooth_view, m.sql: *trailing}
    after: {m.sql: [smelt.sources.shop.orders, smelt.smooth]}
    expect: [{model: m, severity: cost, kind: reads, says: 10 days}]
  - name: frame-widens-in-an-ephemeral-two-models-up
    before:
      ../smelt.yml: ["targets:", "models: {smooth: {materialization: ephemeral}}\ntargets:"]
      smooth.sql: *smooth_view
      passed_on.sql: "SELECT * FROM smelt.smooth\n"
      m.sql: |
        ---
        refresh: incremental
        timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
        ---
        SELECT order_date, MAX(total) AS top FROM smelt.passed_on GROUP BY 1
    after: {smooth.sql: [4 days, 40 days]}
    expect: [{model: m, severity: cost, kind: reads, of: [smooth]}, {model: smooth, severity: none}]
  - name: frame-widens-in-a-view-that-no-run-reads
    before: {m.sql: *smooth_view}
    after: {m.sql: [4 days, 40 days]}
    expect: no_downgrade
  - name: source-declares-lateness
    before: {m.sql: *trailing}
    after: {sources/shop/orders.yml: ["unique_key:", "source_lateness: '12 hours'\nunique_key:"]}
    expect: [{model: m, severity: cost, kind: reads, of: [shop.orders]}]
  - name: source-lateness-shrinks
    before: {m.sql: *matched}
    after: {sources/shop/refunds.yml: [3 days, 1 day]}
    expect: [{model: m, severity: improvement, kind: reads, of: [shop.refunds]}, {model: m, severity: none}]
  - name: frame-outgrows-retention
    before: {m.sql: *trailing, sources/shop/orders.yml: ["unique_key:", "retention: '30 days'\nunique_key:"]}
    after: {m.sql: [6 days, 90 days]}
    expect: [{model: m, severity: risk, kind: refusal|maintenance_lost}]
  - name: retention-declared-beyond-the-reach
    before: {m.sql: *trailing}
    after: {sources/shop/orders.yml: ["unique_key:", "retention: '1 year'\nunique_key:"]}
    expect: no_downgrade
