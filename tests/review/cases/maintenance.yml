# Edits to how an incremental table is kept current.
models:
  - &daily |
    ---
    refresh: incremental
    grain: partition
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    ---
    SELECT o.order_date, o.store_id, SUM(o.total) AS takings
    FROM smelt.sources.shop.orders AS o
    GROUP BY o.order_date, o.store_id
  - &lifetime |
    ---
    refresh: incremental
    grain: key
    ---
    SELECT o.customer_id,
      SUM(o.total) AS spent,
      MAX(o.placed_at) AS last_seen
    FROM smelt.sources.shop.orders AS o
    GROUP BY o.customer_id
  - &plain_daily "SELECT order_date, COUNT(*) AS n FROM smelt.sources.shop.orders GROUP BY 1\n"
  - &made_incremental
    - "targets:"
    - |-
      models:
        m:
          refresh: incremental
          timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
      targets:

cases:
  - name: frontmatter-deleted
    before: {m.sql: *daily}
    after: {m.sql: "SELECT order_date, store_id, SUM(total) AS takings FROM smelt.sources.shop.orders GROUP BY 1, 2\n"}
    truth: {same: m}
    expect: [{model: m, severity: risk, kind: maintenance_lost}]
  - name: made-incremental-in-smelt-yml
    before: {m.sql: *plain_daily}
    after: {../smelt.yml: *made_incremental}
    expect: [{model: m, severity: improvement, kind: maintenance_gained, cause: edited}, {model: m, severity: none}]
  - name: made-full-in-smelt-yml
    before: {m.sql: *plain_daily, ../smelt.yml: *made_incremental}
    after: {../smelt.yml: ["refresh: incremental", "materialization: table"]}
    expect: [{model: m, severity: risk, kind: maintenance_lost, cause: edited}]
  - name: smelt-yml-entry-loses-to-frontmatter
    before: {m.sql: *daily}
    after: {../smelt.yml: ["targets:", "models: {m: {refresh: full}}\ntargets:"]}
    expect: quiet
  - name: limit-added-to-a-partition-model
    before: {m.sql: *daily}
    after: {m.sql: ["GROUP BY o.order_date, o.store_id", "GROUP BY o.order_date, o.store_id\nORDER BY takings DESC, 1, 2 LIMIT 10"]}
    expect: [{model: m, severity: risk, kind: refusal|maintenance_lost}]
  - name: having-within-the-partition
    before: {m.sql: *daily}
    after: {m.sql: ["GROUP BY o.order_date, o.store_id", "GROUP BY o.order_date, o.store_id\nHAVING COUNT(*) > 1"]}
    expect: no_downgrade
  - name: partition-column-becomes-an-aggregate
    before: {m.sql: *daily}
    after: {m.sql: ["SELECT o.order_date", "SELECT MIN(o.order_date) AS order_date", "BY o.order_date, ", "BY "]}
    expect: [{model: m, severity: risk|cost}]
  - name: partition-model-looks-up-a-dimension
    before: {m.sql: *daily}
    after:
      m.sql: ["AS takings", "AS takings, MAX(k.percent_off) AS deepest",
              "GROUP BY", "LEFT JOIN smelt.sources.shop.coupons AS k ON k.code = o.coupon\nGROUP BY"]
    truth: {unique: [m, order_date, store_id]}
    expect: [{model: m, severity: cost, kind: dependency, at: coupons, says: shop.coupons}]
  - name: dimension-joined-in-a-view-upstream
    before:
      staged.sql: "SELECT o.order_date, o.total, o.coupon AS label FROM smelt.sources.shop.orders AS o\n"
      m.sql: |
        ---
        refresh: incremental
        timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
        ---
        SELECT order_date, label, SUM(total) AS takings FROM smelt.staged GROUP BY ALL
    after: {staged.sql: ["o.coupon", "c.country", "AS o\n", "AS o\nLEFT JOIN smelt.sources.shop.customers AS c USING (customer_id)\n"]}
    expect: [{model: m, severity: cost, kind: dependency, of: [staged]}, {model: staged, severity: none}]
  - name: clocked-input-joined-on-the-same-day
    before: {m.sql: *daily}
    after:
      m.sql: ["GROUP BY", "ANTI JOIN smelt.sources.shop.refunds AS r ON r.order_id = o.order_id AND r.refund_date = o.order_date\nGROUP BY"]
    expect: no_downgrade
  - name: clocked-input-joined-with-no-time-condition
    before: {m.sql: *daily}
    after: {m.sql: ["GROUP BY", "ANTI JOIN smelt.sources.shop.refunds AS r ON r.order_id = o.order_id\nGROUP BY"]}
    expect: [{model: m, severity: cost|risk}]
  - name: source-loses-its-clock
    before: {m.sql: *daily}
    after: {sources/shop/orders.yml: ["timeseries: {", "# timeseries: {"]}
    expect: [{model: m, severity: cost|risk, of: [shop.orders]}]
  - name: fold-defeated-by-count-distinct
    before: {m.sql: *lifetime}
    after: {m.sql: ["SUM(o.total)", "COUNT(DISTINCT o.store_id)"]}
    expect: [{model: m, severity: cost, kind: technique, at: DISTINCT}]
  - name: fold-defeated-by-sum-distinct
    before: {m.sql: *lifetime}
    after: {m.sql: ["SUM(o.total)", "SUM(DISTINCT o.total)"]}
    expect: [{model: m, severity: cost, kind: technique}]
  - name: fold-defeated-by-a-quantile
    before: {m.sql: *lifetime}
    after: {m.sql: ["SUM(o.total)", "quantile_cont(o.total, 0.9)"]}
    expect: [{model: m, severity: cost, kind: technique, at: quantile_cont}]
  - name: fold-defeated-by-having
    before: {m.sql: *lifetime}
    after: {m.sql: ["GROUP BY o.customer_id", "GROUP BY o.customer_id\nHAVING SUM(o.total) > 5"]}
    expect: [{model: m, severity: cost|risk}]
  - name: fold-defeated-by-a-filter-on-a-dimension
    before: {m.sql: *lifetime}
    after: {m.sql: ["GROUP BY", "WHERE o.customer_id IN (SELECT customer_id FROM smelt.sources.shop.customers WHERE country = 'home')\nGROUP BY"]}
    expect: [{model: m, severity: cost, kind: technique}]
  - name: fold-defeated-by-a-source-that-becomes-mutable
    before: {m.sql: *lifetime}
    after: {sources/shop/orders.yml: [append_only, mutable_snapshot]}
    expect: [{model: m, severity: cost|risk, of: [shop.orders]}]
  - name: fold-regained
    before: {m.sql: "---\nrefresh: incremental\ngrain: key\n---\nSELECT customer_id, MEDIAN(items) AS usual FROM smelt.sources.shop.orders GROUP BY 1\n"}
    after: {m.sql: [MEDIAN, AVG]}
    expect: [{model: m, severity: improvement, kind: technique}, {model: m, severity: none}]
  - name: expression-over-foldable-aggregates
    before: {m.sql: *lifetime}
    after: {m.sql: ["AS spent,", "AS spent,\n  SUM(o.total) / NULLIF(COUNT(*), 0) AS basket,"]}
    expect: no_downgrade
  - name: deviation-and-filtered-count-added-to-a-fold
    before: {m.sql: *lifetime}
    after: {m.sql: ["AS spent,", "AS spent,\n  STDDEV_SAMP(o.total) AS spread,\n  COUNT(*) FILTER (WHERE o.coupon IS NOT NULL) AS couponed,"]}
    expect: no_downgrade
  - name: fold-filters-its-own-source
    before: {m.sql: *lifetime}
    after: {m.sql: ["GROUP BY", "WHERE o.items > 1\nGROUP BY"]}
    truth: {differs: m}
    expect: no_downgrade
  - name: project-forbids-the-ledger
    before: {m.sql: *lifetime}
    after: {../smelt.yml: ["targets:", "state: {warehouse_tables: none}\ntargets:"]}
    expect: [{model: m, severity: cost, kind: technique, of: []}]
  - name: deferral-declared
    before: {m.sql: *daily}
    after: {m.sql: ["grain:", "contract: {deferral: '6 hours'}\ngrain:"]}
    expect: [{model: m, severity: risk, kind: contract, at: deferral}]
  - name: deferral-withdrawn
    before: {m.sql: "---\nrefresh: incremental\ncontract: {deferral: '6 hours'}\ntimeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}\n---\nSELECT order_id, order_date FROM smelt.sources.shop.orders\n"}
    after: {m.sql: ["contract: {deferral: '6 hours'}\n", ""]}
    expect: [{model: m, severity: improvement, kind: contract}, {model: m, severity: none}]
  - name: new-model-would-be-refused
    before: {}
    after:
      m.sql: |
        ---
        refresh: incremental
        grain: partition
        timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
        ---
        SELECT order_id, order_date,
          SUM(total) OVER (ORDER BY order_date, order_id ROWS 3 PRECEDING) AS last_four
        FROM smelt.sources.shop.orders
    expect: [{model: m, severity: risk, kind: refusal, cause: added}]
  - name: new-incremental-models-are-sound
    before: {}
    after: {daily.sql: *daily, lifetime.sql: *lifetime}
    expect: no_downgrade
