models:
  - &orders |
    ---
    refresh: incremental
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    ---
    SELECT o.order_id, o.order_date, o.total, o.items * 2 AS units
    FROM smelt.sources.shop.orders AS o
    WHERE o.store_id > 1
  - &daily |
    ---
    refresh: incremental
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    ---
    SELECT order_date, SUM(total) AS revenue FROM smelt.m GROUP BY 1

scenarios:
  - name: reformatting-rebuilds-nothing
    files: {m.sql: *orders}
    steps:
      - {load: [0, 2], run: ""}
      - write: {m.sql: ["o.", "x.", "AS o", "x -- renamed", "x.store_id > 1", "1 < x.store_id"]}
        run: ""
        strategy: {m: up to date}

  - name: a-column-from-stored-ones-is-updated-in-place
    files: {m.sql: *orders, daily.sql: *daily}
    steps:
      - {load: [0, 2], run: ""}
      - write: {m.sql: ["o.total,", "o.total, o.total > 2 AS is_large,"]}
        run: ""
        strategy: {m: InPlaceUpdate, daily: up to date}
      - {load: 3, run: "", strategy: {m: DeleteInsert}}

  - name: a-column-from-a-new-lookup-is-merged-in
    files: {m.sql: *orders}
    steps:
      - {load: [0, 2], run: ""}
      - write: {m.sql: ["units", "units, c.country", "WHERE", "LEFT JOIN smelt.sources.shop.customers AS c USING (customer_id) WHERE"]}
        load: 3
        run: ""
        strategy: {m: ColumnScopedMerge+DeleteInsert}

  - name: a-changed-filter-rebuilds-the-table-and-its-readers
    files: {m.sql: *orders, daily.sql: *daily}
    steps:
      - {load: [0, 2], run: ""}
      - {write: {m.sql: ["> 1", "> 3"]}, run: "--start {2} --end {3} -s m", strategy: {m: rebuild}, apart: [daily]}
      - {run: "--start {2} --end {3} -s daily"}

  - name: a-changed-formula-spares-the-readers-of-other-columns
    files: {m.sql: *orders, daily.sql: *daily}
    steps:
      - {load: [0, 2], run: ""}
      - {write: {m.sql: ["* 2", "* 3"]}, run: "", strategy: {m: rebuild, daily: up to date}}
      - {write: {m.sql: ["* 3", "* 4"]}, load: 3, run: "", strategy: {daily: DeleteInsert}}
      - {write: {m.sql: ["o.total", "o.total / 3 AS total"]}, run: ""}

  - name: an-edited-view-rebuilds-the-table-that-reads-it
    files: {m.sql: "SELECT * FROM smelt.sources.shop.orders WHERE store_id > 1\n", daily.sql: *daily}
    steps:
      - {load: [0, 2], run: ""}
      - {write: {m.sql: ["> 1", "> 4"]}, run: "-s daily", strategy: {daily: rebuild}}

  - name: a-failed-rebuild-leaves-the-old-table
    files: {m.sql: *orders}
    steps:
      - {load: [0, 2], run: ""}
      - {write: {m.sql: ["o.items * 2", "CAST(o.coupon AS INTEGER)"]}, run: "", fails: EngineError}
      - {write: {m.sql: *orders}, run: "", strategy: {m: up to date}}

  - name: forward-only-leaves-history-as-it-is
    files: {m.sql: *orders}
    steps:
      - {load: [0, 1], run: ""}
      - write: {m.sql: ["refresh:", "forward_only: true\ncolumns: {era: {default: \"'old'\"}}\nrefresh:", "o.items * 2 AS units", "-1 AS units, 'new' AS era"]}
        load: 2
        run: ""
        apart: [m]
        rows: {"SELECT DISTINCT order_date = '{2}', units IS NOT DISTINCT FROM -1, era FROM m ORDER BY 1": [[false, false, old], [true, true, new]]}

  - name: a-dropped-table-or-ledger-is-rebuilt
    files: {m.sql: *orders, daily.sql: *daily}
    steps:
      - {load: [0, 2], run: ""}
      - {sql: DROP TABLE m, run: "", strategy: {m: create}}
      - {sql: DROP TABLE _smelt_ledger, run: "", strategy: {m: rebuild}}

  - name: a-table-that-smelt-did-not-create-is-not-replaced-unasked
    files: {m.sql: *orders}
    steps:
      - {load: 0, sql: "CREATE TABLE m AS SELECT 1 AS precious", run: "", fails: ForeignTable, rows: {FROM m: [[1]]}}
      - {run: --full-refresh}

  - name: a-changed-kind-replaces-the-old-object
    files: {m.sql: "---\nmaterialization: table\n---\nSELECT * FROM smelt.sources.shop.orders\n", daily.sql: *daily}
    steps:
      - {load: [0, 1], run: ""}
      - {write: {m.sql: [table, view]}, load: 2, run: "", rows: {"SELECT COUNT(*) FROM m": [[36]]}}
      - {write: {m.sql: [view, ephemeral]}, run: "", rows: {"FROM information_schema.tables SELECT COUNT(*) WHERE table_name = 'm' AND table_schema = 'main'": [[0]]}}
      - {write: {m.sql: [ephemeral, table]}, load: 3, run: ""}

  - name: a-model-that-only-the-warehouse-can-bind-is-replaced-whole
    files:
      wide.sql: "---\nmaterialization: table\n---\nPIVOT (SELECT store_id, coupon FROM smelt.sources.shop.orders) ON store_id\n"
      counted.sql: "---\nmaterialization: table\n---\nSELECT COUNT(*) > 0 AS some_rows FROM smelt.wide\n"
    steps:
      - {load: 0, run: "", rows: {FROM counted: [[true]]}}
