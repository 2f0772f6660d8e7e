# Partition grain: how far each input is read, and what is refused.
shared:
  - &daily {timeseries: &by_day {event_time_column: d, partition_column: d, granularity: day}}
  - &takings SELECT order_date AS d, SUM(total) AS takings FROM smelt.sources.shop.orders GROUP BY 1
  - &previous SELECT order_date AS d, LAG(total) OVER (ORDER BY placed_at, order_id) AS x FROM smelt.sources.shop.orders
  - &running SELECT order_date AS d, SUM(total) OVER (ORDER BY order_date) AS x FROM smelt.sources.shop.orders
  - &trailing >-
    SELECT order_date AS d, SUM(total) OVER (ORDER BY order_date RANGE INTERVAL 6 DAY PRECEDING) AS x
    FROM smelt.sources.shop.orders
  - &top SELECT order_date AS d, order_id FROM smelt.sources.shop.orders ORDER BY order_id LIMIT 5
  - &noisy SELECT order_date AS d, random() AS noise FROM smelt.sources.shop.orders
  - &parsed SELECT CAST(coupon AS DATE) AS d, total FROM smelt.sources.shop.orders
  - &with_country >-
    SELECT o.order_id, o.order_date AS d, c.country
    FROM smelt.sources.shop.orders o LEFT JOIN smelt.sources.shop.customers c USING (customer_id)

cases:
  one-day-at-a-time:
    settings: *daily
    sql: *takings
    cells: ["NewData shop.orders {*} DeleteInsert"]
    bounds: {shop.orders: only its window}
    batches: fully_batch_safe
    emits: append_only_window
    scans:
      2026-01-01..2026-01-08: [2026-01-01..2026-01-08]
      1..8: ["the partitions are dates, and the period is not"]
  trailing-frame:
    settings: *daily
    sql: *trailing
    bounds: {shop.orders: its window plus 6 days before}
    batches: bounded_safe(chunk=18d,context=6d)
    scans: {2026-01-10..2026-01-11: [2026-01-04..2026-01-11]}
  minutes-are-stated-as-written-and-scanned-in-whole-days:
    settings: *daily
    sql: >-
      SELECT order_date AS d, COUNT(*) OVER (ORDER BY placed_at
      RANGE BETWEEN INTERVAL 30 MINUTE PRECEDING AND INTERVAL 2 HOUR FOLLOWING) AS x
      FROM smelt.sources.shop.orders
    bounds: {shop.orders: its window plus 30 minutes before and 2 hours after}
    scans: {2026-01-01..2026-01-08: [2025-12-31..2026-01-09]}
  join-band-and-lateness:
    settings: *daily
    sql: >-
      SELECT r.refund_date AS d, o.total FROM smelt.sources.shop.refunds r
      JOIN smelt.sources.shop.orders o ON o.order_id = r.order_id
      AND o.order_date BETWEEN r.refund_date - INTERVAL 14 DAY AND r.refund_date
    bounds: {shop.orders: its window plus 14 days before, shop.refunds: its window plus 3 days before}
    scans: {2026-01-20..2026-01-21: [2026-01-06..2026-01-21, 2026-01-17..2026-01-21]}
  a-period-widens-to-whole-months:
    settings: {timeseries: {event_time_column: d, partition_column: d, granularity: month}}
    sql: SELECT date_trunc('month', order_date) AS d, COUNT(*) AS n FROM smelt.sources.shop.orders GROUP BY 1
    scans: {2026-02-10..2026-02-11: [2026-02-01..2026-03-01]}
  integer-axis:
    settings: *daily
    files:
      sources/ticks.yml: |
        columns: [{name: tick, type: INTEGER, nullable: false}, {name: v, type: INTEGER}]
        timeseries: {event_time_column: tick, partition_column: tick, granularity: day}
    sql: SELECT tick AS d, SUM(v) OVER (ORDER BY tick RANGE 2 PRECEDING) AS x FROM smelt.sources.ticks
    scans: {10..12: ["8..12"]}
  running-total:
    settings: *daily
    sql: *running
    cells: ["NewData shop.orders {*} DeleteInsert anywhere"]
    bounds: {shop.orders: all history}
    batches: per_partition_only
    emits: general
  lag-without-a-frame:
    settings: *daily
    sql: *previous
    refusals: [MaintenanceReachNotDerivable]
  lag-overridden:
    settings: {<<: *daily, safety_overrides: {allow_window_functions: true}}
    sql: *previous
    bounds: {shop.orders: all history}
  lag-with-a-frame:
    settings: *daily
    sql: >-
      SELECT order_date AS d, LAG(placed_at) OVER (ORDER BY placed_at RANGE INTERVAL 2 DAY PRECEDING) AS x
      FROM smelt.sources.shop.orders
    bounds: {shop.orders: its window plus 2 days before}
  time-from-elsewhere:
    settings: *daily
    sql: *parsed
    refusals: [MaintenanceReachNotDerivable]
  time-vouched-for:
    settings: {timeseries: {<<: *by_day, assert_monotonic: true}}
    sql: *parsed
    bounds: {shop.orders: all history}
    probes: [DeclaredMonotonicityViolated, SourceMutationProfileViolated shop.orders]
  limit: {settings: *daily, sql: *top, refusals: [PartitionGrainNotSafe]}
  limit-overridden: {settings: {<<: *daily, safety_overrides: {allow_limit: true}}, sql: *top}
  random-column: {settings: *daily, sql: *noisy, refusals: [PartitionGrainNotSafe]}
  random-column-declared-plausible:
    settings: {<<: *daily, columns: {noise: {contract: plausible}}}
    sql: *noisy
  clock-stamps-a-row:
    settings: *daily
    sql: SELECT order_date AS d, now() AS loaded_at FROM smelt.sources.shop.orders
  clock-filters-rows:
    settings: *daily
    sql: SELECT order_date AS d FROM smelt.sources.shop.orders WHERE order_date > current_date - 7
    refusals: [PartitionGrainNotSafe]

  lookup-merges-only-its-columns:
    settings: *daily
    sql: *with_country
    cells:
      - NewData shop.customers {*} DeleteInsert anywhere
      - UpstreamMutation shop.customers {country} ColumnScopedMerge anywhere
      - NewData shop.orders {*} DeleteInsert
    variants: ["", suppressed, ""]
    refusals: [MaintenanceScanUnbounded (caveat)]
    probes:
      - SourceUniqueKeyViolated shop.customers
      - SourceMutationProfileViolated shop.orders
      - SourceUniqueKeyViolated shop.orders
  lookup-allowed:
    settings: {<<: *daily, maintenance: {scan_bounds: {per_source: {shop.customers: {allow_full_scan: true}}}}}
    sql: *with_country
  lookup-forbidden:
    settings: {<<: *daily, maintenance: {scan_bounds: {on_violation: error}}}
    sql: *with_country
    refusals: [MaintenanceScanUnbounded]
  inner-join-decides-rows:
    settings: {<<: *daily, maintenance: {scan_bounds: {require: none}}}
    files: {sources/shop/customers.yml: ["unique_key:", "referential_integrity: [customer_id]\nunique_key:"]}
    sql: >-
      SELECT o.order_id, o.order_date AS d, c.country
      FROM smelt.sources.shop.orders o JOIN smelt.sources.shop.customers c USING (customer_id)
    cells:
      - NewData shop.customers {*} DeleteInsert anywhere
      - UpstreamMutation shop.customers {*} DeleteInsert anywhere
      - NewData shop.orders {*} DeleteInsert
    probes:
      - SourceCountPreservationViolated shop.customers
      - SourceUniqueKeyViolated shop.customers
      - SourceMutationProfileViolated shop.orders
  upstream-that-changes-anywhere:
    settings: *daily
    files: {up.sql: &restless "---\nmaterialization: table\ntimeseries: {event_time_column: d, partition_column: d, granularity: day}\n---\nSELECT order_date AS d, SUM(COUNT(*)) OVER (ORDER BY order_date) AS n FROM smelt.sources.shop.orders GROUP BY 1"}
    sql: SELECT d, n FROM smelt.up
    cells: ["UpstreamMutation up {*} DeleteInsert anywhere"]
  upstream-joined-but-unused:
    settings: *daily
    files: {up.sql: *restless}
    sql: SELECT o.order_id, o.order_date AS d FROM smelt.sources.shop.orders o LEFT JOIN smelt.up ON up.d = o.order_date
    cells: ["NewData shop.orders {*} DeleteInsert"]

  past-max-lookback:
    settings: {<<: *daily, maintenance: {scan_bounds: {per_source: {shop.orders: {max_lookback: 5 days}}}}}
    sql: *trailing
    refusals: [MaintenanceScanUnbounded (caveat)]
  past-the-ceiling:
    settings: {<<: *daily, horizon_ceiling: 5 days}
    sql: *trailing
    warnings: [HorizonCeilingExceeded]
  retention-just-suffices:
    settings: *daily
    files: {sources/shop/orders.yml: ["unique_key:", "retention: 6 days\nunique_key:"]}
    sql: *trailing
    retention: [within]
  retention-exceeded:
    settings: *daily
    files: &five_days {sources/shop/orders.yml: ["unique_key:", "retention: 5 days\nunique_key:"]}
    sql: *trailing
    retention: [exceeds]
    refusals: [SourceRetentionExceeded]
  retention-unprovable:
    settings: *daily
    files: *five_days
    sql: *running
    retention: [unprovable]
    warnings: [SourceRetentionDowngraded]

  partition-column-not-selected:
    settings: *daily
    sql: SELECT order_date FROM smelt.sources.shop.orders
    errors: [MalformedTimeseries, MalformedTimeseries]
  partition-column-is-text:
    settings: *daily
    sql: SELECT coupon AS d FROM smelt.sources.shop.orders
    errors: [MalformedTimeseries]
  hourly-dates:
    settings: {timeseries: {<<: *by_day, granularity: hour}}
    sql: *takings
    errors: [MalformedTimeseries]
