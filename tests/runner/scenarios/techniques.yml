models:
  - &daily |
    ---
    refresh: incremental
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    ---
    SELECT order_date, store_id, SUM(total) AS revenue
    FROM smelt.sources.shop.orders
    GROUP BY ALL
  - &enriched |
    ---
    refresh: incremental
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    ---
    SELECT o.order_id, o.order_date, o.total, c.country
    FROM smelt.sources.shop.orders AS o
    LEFT JOIN smelt.sources.shop.customers AS c USING (customer_id)
  - &lifetime |
    ---
    refresh: incremental
    grain: key
    ---
    SELECT customer_id, SUM(total) AS spent
    FROM smelt.sources.shop.orders
    GROUP BY customer_id

scenarios:
  - name: a-new-day-rewrites-only-that-day
    files: {m.sql: *daily}
    steps:
      - {load: [0, 2], run: "", strategy: {m: create}}
      - {run: "", strategy: {m: up to date}}
      - sql: UPDATE m SET revenue = -1 WHERE order_date < '{3}'
      - load: 3
        run: ""
        strategy: {m: DeleteInsert}
        apart: [m]
        rows: {"SELECT DISTINCT order_date < '{3}', revenue IS NOT DISTINCT FROM -1 FROM m ORDER BY 1": [[false, false], [true, true]]}

  - name: a-window-builds-only-itself-and-a-catch-up-fills-the-rest
    files: {m.sql: *enriched}
    steps:
      - load: [0, 4]
        run: --start {1} --end {3}
        apart: [m]
        rows: {"SELECT MIN(order_date) = '{1}', MAX(order_date) = '{2}' FROM m": [[true, true]]}
      - sql: UPDATE customers SET country = 'moved'
        run: --start {2} --end {3}
        apart: [m]
        rows: {"SELECT COUNT(DISTINCT order_date), COUNT(*) FILTER (country <> 'moved') FROM m": [[2, 0]]}
      - {run: ""}
      - {run: "", strategy: {m: up to date}}

  - name: a-partition-that-empties-is-deleted
    files: {m.sql: *daily, sources/shop/orders.yml: [append_only, mutable_snapshot]}
    steps:
      - {load: [0, 2], run: ""}
      - {sql: "DELETE FROM orders WHERE order_date = '{1}'", run: "", strategy: {m: DeleteInsert}}

  - name: a-changed-dimension-rewrites-its-column-and-only-where-it-differs
    files:
      m.sql: *enriched
      blind.sql: |
        ---
        refresh: incremental
        timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
        ---
        SELECT order_date, SUM(total) AS total FROM smelt.m GROUP BY 1
      by_country.sql: |
        ---
        materialization: table
        ---
        SELECT country, COUNT(*) AS n FROM smelt.m GROUP BY 1
    steps:
      - {load: [0, 2], run: ""}
      - sql: UPDATE customers SET country = 'moved' WHERE customer_id < 4
        run: ""
        strategy: {m: ColumnScopedMerge, blind: up to date, by_country: table}
      - sql: UPDATE customers SET email = 'unread'
        run: ""
        strategy: {m: ColumnScopedMerge, by_country: up to date}
      - sql: UPDATE m SET total = -1; UPDATE customers SET country = NULL
        run: -s m
        apart: [m, blind, by_country]
        rows: {"SELECT DISTINCT total::INT, country FROM m": [[-1, null]]}

  - name: every-family-folds
    files:
      m.sql: |
        ---
        refresh: incremental
        grain: key
        ---
        WITH totals AS (
          SELECT customer_id, lower(coupon) AS code, 'all' AS label,
            COUNT(*) AS n, COUNT(items) FILTER (WHERE items > 2) AS large, COUNT_IF(items > 2) AS hits,
            SUM(total) AS spent, spent / n AS each, BIT_XOR(items) AS parity,
            MIN(DISTINCT total) AS least, MAX(placed_at) AS latest,
            BOOL_AND(items > 1) AS always, BOOL_OR(items > 6) AS ever,
            BIT_AND(items) AS common, BIT_OR(items) AS seen,
            MAX_BY(items, order_id) AS last_items, MIN_BY(total, order_id) AS first_total,
            COALESCE(MAX(items), MAX(store_id), 0) AS fallback,
            AVG(total) AS mean, VAR_SAMP(items + 1e6) AS spread, VAR_POP(items) AS whole_spread,
            STDDEV(total) AS deviation, STDDEV_POP(items) AS whole_deviation
          FROM smelt.sources.shop.orders
          GROUP BY 1, lower(coupon)
        )
        SELECT *, mean * 2 AS doubled FROM totals
      reader.sql: "---\nmaterialization: table\n---\nSELECT * FROM smelt.m\n"
    steps:
      - {load: [0, 2], run: ""}
      - {load: 3, run: "", strategy: {m: KeyedFold}}
      - {load: [4, 9], run: "", strategy: {m: KeyedFold}}
      - {load: 1, run: "", strategy: {m: PerGroupRecompute}}
      - {load: 10, run: "", strategy: {m: KeyedFold}}

  - name: variance-keeps-its-precision
    files: {m.sql: "---\nrefresh: incremental\ngrain: key\n---\nSELECT store_id, VAR_SAMP(items + 1e9) AS v FROM smelt.sources.shop.orders GROUP BY 1\n"}
    steps:
      - {sql: "INSERT INTO orders VALUES (1, 1, 1, '{0}', '{0}', 1, 1, NULL)", run: ""}
      - {sql: "INSERT INTO orders VALUES (2, 1, 1, '{1}', '{1}', 1, 2, NULL)", run: ""}
      - sql: INSERT INTO orders VALUES (3, 1, 1, '{2}', '{2}', 1, 3, NULL)
        run: ""
        strategy: {m: KeyedFold}
        rows: {SELECT v FROM m: [[1.0]]}

  - name: a-folded-window-is-never-added-twice
    files: {m.sql: *lifetime}
    steps:
      - {load: [0, 1], run: "--start {1} --end {2}", apart: [m]}
      - {run: "--start {0} --end {2}", strategy: {m: KeyedFold}}
      - {run: "--start {0} --end {2}", strategy: {m: up to date}}
      - {load: [1, 3], run: "--start {1} --end {2}", strategy: {m: PerGroupRecompute}, apart: [m]}
      - {run: "", strategy: {m: KeyedFold}}
      - {command: "rebuild m --start {0} --end {4}"}

  - name: a-fold-reads-only-the-new-partition
    files: {m.sql: *lifetime, ../smelt.yml: ["targets:", "probes: {cadence: off}\ntargets:"]}
    steps:
      - {load: [0, 1], run: ""}
      - sql: CREATE TABLE kept AS FROM orders; UPDATE orders SET total = 1000
      - {load: 2, run: "", strategy: {m: KeyedFold}, apart: [m]}
      - {sql: "UPDATE orders SET total = kept.total FROM kept WHERE kept.order_id = orders.order_id", run: ""}

  - name: a-median-recomputes-only-the-affected-groups
    files: {m.sql: "---\nrefresh: incremental\ngrain: key\n---\nSELECT customer_id, MEDIAN(items) AS typical FROM smelt.sources.shop.orders GROUP BY 1 HAVING COUNT(*) > 2\n"}
    steps:
      - {load: [0, 2], run: ""}
      - {load: 3, run: "", strategy: {m: PerGroupRecompute}}
      - sql: UPDATE m SET typical = -1; INSERT INTO orders VALUES (900, NULL, 1, '{4}', '{4}', 1, 1, NULL)
        run: ""
        apart: [m]
        rows: {"SELECT customer_id FROM m WHERE typical > 0": [[null]]}

  - name: a-snapshot-is-reconciled
    files: {m.sql: "---\nrefresh: incremental\ngrain: key\n---\nSELECT country, COUNT(*) AS n FROM smelt.sources.shop.customers GROUP BY 1\n"}
    steps:
      - {run: ""}
      - {run: "--start {0} --end {1}", strategy: {m: up to date}}
      - {sql: "DELETE FROM customers WHERE country = (SELECT MIN(country) FROM customers)", run: ""}

  - name: a-feed-gives-only-its-new-entries
    files:
      sources/shop/ledger_feed.yml: |
        columns: [{name: seq, type: BIGINT}, {name: account, type: INTEGER}, {name: amount, type: INTEGER}]
        mutation_profile: {kind: change_feed, delta_identity: [seq]}
      m.sql: "---\nrefresh: incremental\ngrain: key\n---\nSELECT account, SUM(amount) AS balance FROM smelt.sources.shop.ledger_feed GROUP BY 1\n"
    steps:
      - {sql: "DELETE FROM ledger_feed; INSERT INTO ledger_feed VALUES (1, 1, 5), (2, 2, 7), (3, 3, 1)", run: ""}
      - sql: UPDATE m SET balance = -1; INSERT INTO ledger_feed VALUES (10, 2, -3)
        run: ""
        apart: [m]
        rows: {"SELECT account, balance FROM m ORDER BY 1": [[1, -1], [2, 4], [3, -1]]}
      - {sql: "UPDATE ledger_feed SET seq = 11, account = 3 WHERE seq = 1", run: ""}

  - name: a-neighbour-outside-the-frame-is-no-neighbour
    files:
      m.sql: |
        ---
        refresh: incremental
        timeseries: {event_time_column: placed_at, partition_column: order_date, granularity: day}
        ---
        SELECT order_id, order_date, LAG(order_id, 1, 0) OVER recent AS previous
        FROM smelt.sources.shop.orders
        WINDOW recent AS (ORDER BY placed_at RANGE INTERVAL '30 minutes' PRECEDING)
    steps:
      - {sql: "INSERT INTO orders (order_id, store_id, placed_at, order_date) VALUES (1, 1, '{0} 23:50', '{0}')", run: ""}
      - sql: >
          INSERT INTO orders (order_id, store_id, placed_at, order_date)
          VALUES (2, 1, '{1} 00:10', '{1}'), (3, 1, '{1} 09:00', '{1}')
        run: --start {1} --end {2}
        apart: [m]
        rows: {SELECT previous FROM m ORDER BY order_id: [[0], [1], [0]]}
      - sql: INSERT INTO orders (order_id, store_id, placed_at, order_date) VALUES (4, 1, '{1} 08:45', '{9}')
        run: --start {9} --end {10}
        apart: [m]
        rows: {SELECT previous FROM m ORDER BY order_id: [[0], [1], [4], [0]]}

  - name: a-source-partitioned-by-arrival
    files:
      m.sql: |
        ---
        refresh: incremental
        timeseries: {event_time_column: day, partition_column: day, granularity: day}
        ---
        SELECT CAST(placed_at AS DATE) AS day, COUNT(*) AS n FROM smelt.sources.shop.orders GROUP BY 1
    steps:
      - {load: [0, 3], run: ""}
      - sql: INSERT INTO orders (order_id, store_id, placed_at, order_date) VALUES (900, 1, '{0} 10:00', '{4}')
        run: --start {4} --end {5}

  - name: an-integer-axis
    files:
      sources/shop/batches.yml: |
        columns: [{name: batch, type: INTEGER, nullable: false}, {name: weight, type: INTEGER}]
        timeseries: {event_time_column: batch, partition_column: batch, granularity: day}
        mutation_profile: append_only
      m.sql: |
        ---
        refresh: incremental
        timeseries: {event_time_column: batch, partition_column: batch, granularity: day}
        ---
        SELECT batch, SUM(SUM(weight)) OVER (ORDER BY batch RANGE 2 PRECEDING) AS recent
        FROM smelt.sources.shop.batches GROUP BY 1
    steps:
      - {sql: "INSERT INTO batches SELECT i % 9, i FROM range(40) t(i)", run: "--start 0 --end 9 --batch-size 2"}
      - {sql: "INSERT INTO batches VALUES (3, 100)", run: "--start 3 --end 4", strategy: {m: DeleteInsert}}
      - {run: "--start {0} --end {1}", fails: InvalidWindow}

  - name: hours-feed-weeks-that-start-on-sunday
    files:
      hourly.sql: |
        ---
        refresh: incremental
        timeseries: {event_time_column: hour, partition_column: hour, granularity: hour}
        ---
        SELECT date_trunc('hour', placed_at) AS hour, COUNT(*) AS n FROM smelt.sources.shop.orders GROUP BY 1
      weekly.sql: |
        ---
        refresh: incremental
        timeseries: {event_time_column: week, partition_column: week, granularity: week, week_start: sunday}
        ---
        SELECT CAST(date_trunc('week', hour + INTERVAL 1 DAY) AS DATE) - 1 AS week, SUM(n) AS n
        FROM smelt.hourly GROUP BY 1
    steps:
      - {load: [0, 8], run: "--batch-size 3"}
      - {load: 9, run: "--start {9} --end {10} -s hourly", apart: [weekly]}
      - {run: "-s weekly", strategy: {weekly: DeleteInsert}}

  - name: rows-with-no-time-are-kept-and-reported
    files: {m.sql: *daily, sources/shop/orders.yml: ["DATE, nullable: false", DATE]}
    steps:
      - {sql: "INSERT INTO orders VALUES (1, 1, 1, '{0}', '{0}', 1, 1, NULL)", run: ""}
      - sql: INSERT INTO orders VALUES (2, 1, 1, '{1}', NULL, 5, 1, NULL)
        run: --start {1} --end {2}
        says: NullEventTime

  - name: with-no-ledger-a-window-is-safe-to-repeat-and-a-bare-run-rebuilds
    files: {m.sql: *lifetime, d.sql: *daily, ../smelt.yml: ["targets:", "state: {warehouse_tables: none}\ntargets:"]}
    steps:
      - {load: [0, 1], run: "", says: MaintenanceStateDowngraded}
      - {load: 2, run: "--start {2} --end {3}", strategy: {m: PerGroupRecompute, d: DeleteInsert}}
      - {run: "--start {2} --end {3}"}
      - run: ""
        strategy: {m: rebuild, d: rebuild}
        rows: {"SELECT COUNT(*) FROM duckdb_tables() WHERE table_name LIKE '%smelt%'": [[0]]}
