# Edits to `tests/support/shop`. `impact` gives each model's changed columns, or `rows`; `run` is
# what the next run does to each table. Models that are not listed must be left alone.
models:
  - &orders |
    ---
    refresh: incremental
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    ---
    SELECT o.order_id, o.order_date, o.customer_id, o.total, o.items * 2 AS units
    FROM smelt.sources.shop.orders AS o
    WHERE o.store_id > 1 AND o.items > 0
  - &copy |
    ---
    refresh: incremental
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    ---
    SELECT * FROM smelt.m
  - &revenue |
    ---
    refresh: incremental
    grain: key
    ---
    SELECT customer_id, SUM(total) AS revenue FROM smelt.copy GROUP BY 1
  - &large |
    ---
    materialization: table
    ---
    SELECT order_id FROM smelt.copy WHERE units > 6
  - &chain {m.sql: *orders, copy.sql: *copy, revenue.sql: *revenue, large.sql: *large}
  - &lookup
    people.sql: "---\nmaterialization: table\n---\nSELECT customer_id, country FROM smelt.sources.shop.customers WHERE customer_id > 1\n"
    sales.sql: "---\nmaterialization: table\n---\nSELECT order_id, total, country FROM smelt.sources.shop.orders LEFT JOIN smelt.people USING (customer_id)\n"
    sums.sql: "---\nmaterialization: table\n---\nSELECT SUM(total) AS revenue FROM smelt.sales\n"
  - &seeded
    ../seeds/stores.csv: "store_id,city,size\n1,Leeds,3\n2,York,4\n"
    cities.sql: "---\nmaterialization: table\n---\nSELECT store_id, city FROM smelt.seeds.stores\n"

cases:
  reformatted:
    before: *chain
    after: {m.sql: [o., x., AS o, x -- short, "x.store_id > 1 AND x.items > 0", "0 < x.items AND x.store_id > 1"]}
  formula:
    before: *chain
    after: {m.sql: ["* 2", "* 3"]}
    impact: {m: [units], copy: [units], large: rows}
    run: {m: rebuild, copy: rebuild, large: rebuild}
  filter:
    before: *chain
    after: {m.sql: ["> 1", "> 2"]}
    impact: {m: rows, copy: rows, revenue: rows, large: rows}
    run: {m: rebuild, copy: rebuild, revenue: rebuild, large: rebuild}
  added-column:
    before: *chain
    after: {m.sql: ["AS units", "AS units, o.coupon"]}
    impact: {m: [coupon], copy: [coupon]}
    run: {m: backfill, copy: backfill}
  forward-only:
    before: *chain
    after: {m.sql: ["* 2", "* 3", "refresh:", "forward_only: true\nrefresh:"]}
    impact: {m: [units], copy: [units], large: rows}
    apart: [m, copy, large]
  expired-history:
    before: {<<: *chain, sources/shop/orders.yml: ["unique_key:", "retention: 10 days\nunique_key:"]}
    after: {m.sql: ["* 2", "* 3"]}
    impact: {m: [units], copy: [units], large: rows}
    run: {m: stop}
    commands: ["smelt run --select m+ --allow-full-refresh"]
  filter-on-a-lookup:
    before: *lookup
    after: {people.sql: ["> 1", "> 3"]}
    impact: {people: rows, sales: [country]}
    run: {people: rebuild, sales: rebuild}
  lookup-that-can-now-repeat:
    before: *lookup
    after: {people.sql: [country FROM smelt.sources.shop.customers, city AS country FROM smelt.sources.shop.addresses]}
    impact: {people: rows, sales: rows, sums: rows}
    run: {people: rebuild, sales: rebuild, sums: rebuild}
  table-becomes-a-view:
    before: *lookup
    after: {people.sql: [table, view]}
    run: {sales: rebuild}
  key-withdrawn:
    before: *lookup
    after: {sources/shop/customers.yml: ["unique_key: [customer_id]", ""]}
  new-table:
    before: *lookup
    after: {fresh.sql: "---\nmaterialization: table\n---\nFROM smelt.sums\n"}
    impact: {fresh: rows}
    run: {fresh: create}
  source-moved:
    before: *lookup
    sql: CREATE TABLE moved AS FROM customers WHERE customer_id > 2
    after: {sources/shop/customers.yml: ["columns:", "name: main.moved\ncolumns:"]}
    impact: {sources.shop.customers: rows, people: rows, sales: [country]}
    run: {people: rebuild, sales: rebuild, sums: rebuild}
  source-gains-a-column:
    before: *lookup
    sql: ALTER TABLE customers ADD COLUMN phone VARCHAR
    after: {sources/shop/customers.yml: ["columns:", "columns:\n  - {name: phone, type: VARCHAR}"]}
    run: {people: rebuild, sales: rebuild, sums: rebuild}
  column-from-a-new-seed:
    before: *chain
    after:
      ../seeds/stores.csv: "store_id,city\n2,York\n"
      m.sql: ["AS units", "AS units, s.city", WHERE, "LEFT JOIN smelt.seeds.stores AS s USING (store_id) WHERE"]
    impact: {seeds.stores: rows, m: [city], copy: [city]}
    run: {seeds.stores: reload, m: backfill, copy: backfill, revenue: rebuild} # It can no longer fold.
    commands: [smelt seed --select seeds.stores]
  seed-cell:
    before: *seeded
    after: {../seeds/stores.csv: [York, Hull]}
    impact: {seeds.stores: [city], cities: [city]}
    run: {seeds.stores: reload, cities: rebuild}
    commands: [smelt seed --select seeds.stores]
  seed-sorted:
    before: *seeded
    after: {../seeds/stores.csv: "store_id,city,size\r\n2,York,4\r\n1,Leeds,3\r\n"}
    run: {seeds.stores: reload}
    commands: [smelt seed --select seeds.stores]
