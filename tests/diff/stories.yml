# A model `m`, and replacements in it or in other files. Each is told in both directions.
models:
  - &rows SELECT order_id, customer_id, total FROM smelt.sources.shop.orders
  - &fold |
    ---
    refresh: incremental
    grain: key
    ---
    SELECT customer_id, SUM(total) AS x FROM smelt.sources.shop.orders GROUP BY 1
  - &daily |
    ---
    refresh: incremental
    timeseries: {event_time_column: d, partition_column: d, granularity: day}
    ---
    SELECT order_id, order_date AS d, total AS x FROM smelt.sources.shop.orders
  - &declared |
    ---
    materialization: table
    unique_key: [email]
    ---
    SELECT email, country FROM smelt.sources.shop.customers

cases:
  broken: {model: *rows, edit: [total, totl]}
  renamed: {model: *rows, edit: ["order_id,", "order_id AS id,"]}
  constant: {model: *rows, edit: [total, 0 AS total]}
  union: {model: *rows, edit: [shop.orders, "shop.orders UNION ALL SELECT 0, 0, 0"]}
  fan-out:
    model: SELECT order_id, customer_id, total, country FROM smelt.sources.shop.orders JOIN smelt.sources.shop.customers USING (customer_id)
    edit: [JOIN smelt.sources.shop.customers, "JOIN (SELECT customer_id, city AS country FROM smelt.sources.shop.addresses) AS a"]
  second-key:
    model: SELECT customer_id, email FROM smelt.sources.shop.customers
    edit: [customers, "customers QUALIFY ROW_NUMBER() OVER (PARTITION BY email ORDER BY customer_id) = 1"]
  key-dropped: {model: *daily, edit: ["order_id, ", ""]}
  key-declared: {model: *declared, edit: ["unique_key: [email]\n", ""]}
  declared-key-widened: {model: *declared, edit: ["[email]", "[email, country]"]}
  view: {model: *fold, edit: ["refresh: incremental\ngrain: key", "materialization: view"]}
  no-group-by: {model: *fold, edit: [SUM(total), total, " GROUP BY 1", ""]}
  out-of-sight: {model: *fold, edit: [smelt.sources.shop.orders, "read_csv('orders.csv')"]}
  median: {model: *fold, edit: [SUM, MEDIAN]}
  no-ledger: {model: *fold, files: {smelt.yml: ["paths:", "state: {warehouse_tables: none}\npaths:"]}}
  probes-off: {model: *fold, files: {smelt.yml: ["paths:", "probes: {cadence: 'off'}\npaths:"]}}
  mutable-fold: {model: *fold, files: &mutable {models/sources/shop/orders.yml: [append_only, mutable_snapshot]}}
  mutable-partitions: {model: *daily, files: *mutable}
  clock-dropped: {model: *daily, files: {models/sources/shop/orders.yml: ["timeseries", "#"]}}
  lookup: {model: *daily, edit: [" FROM", ", country FROM", shop.orders, shop.orders LEFT JOIN smelt.sources.shop.customers USING (customer_id)]}
  minutes-to-hours:
    model: |
      ---
      refresh: incremental
      timeseries: {event_time_column: d, partition_column: d, granularity: day}
      ---
      SELECT order_date AS d, SUM(total) OVER (ORDER BY placed_at RANGE INTERVAL 30 MINUTE PRECEDING) AS x
      FROM smelt.sources.shop.orders
    edit: [30 MINUTE, 2 HOUR]
  lag: {model: *daily, edit: [total, LAG(total) OVER (ORDER BY order_id)]}
  stamped: {model: *daily, edit: [total, now()]}
  plausible: {model: *daily, edit: [refresh, "columns: {x: {contract: plausible}}\nrefresh"]}
  frozen: {model: *daily, edit: [refresh, "contract: {frozen_horizon: 60 days}\nrefresh"]}
  full-rebuild: {model: *daily, edit: [refresh, "maintenance: {cells: [{columns: [x], on: shop.orders, write: full_rebuild}]}\nrefresh"]}
  inner-join:
    model: SELECT order_id, country FROM smelt.sources.shop.orders LEFT JOIN smelt.sources.shop.customers USING (customer_id)
    edit: [LEFT JOIN, JOIN]
  not-in: {model: *rows, edit: [shop.orders, "shop.orders WHERE store_id NOT IN (SELECT referrer_id FROM smelt.sources.shop.customers)"]}
  nullable-key: {model: "SELECT DISTINCT store_id AS id FROM smelt.sources.shop.orders", edit: [store_id, customer_id]}
  lossy-type: {model: *rows, edit: [total, "total::INTEGER AS total"]}
  override: {model: *daily, edit: [refresh, "safety_overrides: {allow_limit: true}\nrefresh"]}
  source-key:
    model: SELECT customer_id, city FROM smelt.sources.shop.addresses
    files: {models/sources/shop/addresses.yml: ["[customer_id, kind]", "[customer_id]"]}
