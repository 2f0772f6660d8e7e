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
    SELECT o.order_id, o.order_date, c.country
    FROM smelt.sources.shop.orders AS o
    LEFT JOIN smelt.sources.shop.customers AS c ON c.customer_id = o.customer_id
  - &countries |
    ---
    refresh: incremental
    unique_key: customer_id
    contract: {retain_departed: {tombstone: gone}}
    ---
    SELECT customer_id, country, FALSE AS gone FROM smelt.sources.shop.customers
  - &ten_days ["unique_key:", "retention: '10 days'\nunique_key:"]

scenarios:
  - name: an-append-only-source-that-changes-stops-the-run
    files: {m.sql: *daily}
    steps:
      - {load: [0, 2], run: ""}
      - {sql: "UPDATE orders SET total = 99 WHERE order_id = 14", run: "", fails: SourceMutationProfileViolated, says: "{1}"}
      - {run: --full-refresh}
      - {sql: "DELETE FROM orders WHERE order_id = 1", run: "", fails: SourceMutationProfileViolated}

  - name: a-change-is-found-in-a-partition-that-also-grew
    files: {m.sql: "---\nrefresh: incremental\ngrain: key\n---\nSELECT store_id, COUNT(*) AS n FROM smelt.sources.shop.orders GROUP BY 1\n"}
    steps:
      - {sql: "INSERT INTO orders VALUES (10, 1, 1, '{0} 10:00', '{0}', 1, 1, NULL)", run: ""}
      # Late rows may lie beyond the old ones or among them.
      - {sql: "INSERT INTO orders VALUES (20, 1, 2, '{0} 09:00', '{0}', 1, 1, NULL)", run: ""}
      - {sql: "INSERT INTO orders VALUES (5, 1, 2, '{0} 08:00', '{0}', 1, 1, NULL)", run: ""}
      - sql: "UPDATE orders SET store_id = 3 WHERE order_id = 10; INSERT INTO orders VALUES (6, 1, 2, '{0} 11:00', '{0}', 1, 1, NULL)"
        run: ""
        fails: SourceMutationProfileViolated
      - {run: --full-refresh}
      - sql: "DELETE FROM orders WHERE store_id = 3; INSERT INTO orders SELECT * REPLACE (order_id + 100 AS order_id) FROM orders"
        run: ""
        fails: SourceMutationProfileViolated

  - name: a-false-key-of-a-dimension-stops-the-run-and-names-the-key
    files: {m.sql: *enriched}
    steps:
      - {load: [0, 2], run: ""}
      - sql: INSERT INTO customers (customer_id) VALUES (50), (50)
        run: ""
        fails: SourceUniqueKeyViolated
        says: customer_id=50

  - name: with-probes-off-a-false-key-still-gives-the-right-rows
    files: {m.sql: *enriched, ../smelt.yml: ["targets:", "probes: {cadence: off}\ntargets:"]}
    steps:
      - {load: [0, 2], run: ""}
      - {sql: "INSERT INTO customers SELECT * REPLACE ('twin' AS country) FROM customers", run: "", strategy: {m: DeleteInsert}}
      - {sql: "DELETE FROM customers WHERE country = 'twin'", run: "", strategy: {m: DeleteInsert}}

  - name: a-false-declared-key-stops-even-the-first-build
    files: {m.sql: "---\nrefresh: incremental\nunique_key: store_id\n---\nSELECT store_id, total FROM smelt.sources.shop.orders\n"}
    steps:
      - {load: 0, run: "", fails: DeclaredUniqueKeyViolated, says: store_id=}

  - name: a-false-dependency-stops-the-run
    files: {m.sql: "---\nrefresh: incremental\ngrain: key\nfunctional_dependencies: [{key: [store_id], determines: coupon}]\n---\nSELECT store_id, MAX(coupon) AS code FROM smelt.sources.shop.orders GROUP BY 1\n"}
    steps:
      - {sql: "INSERT INTO orders VALUES (1, 1, 1, '{0}', '{0}', 1, 1, 'a')", run: ""}
      - {sql: "INSERT INTO orders VALUES (2, 1, 1, '{1}', '{1}', 1, 1, 'b')", run: "", fails: DeclaredFunctionalDependencyViolated}

  - name: a-periodic-probe-checks-the-first-run-and-then-every-nth
    files:
      m.sql: *daily
      ../smelt.yml: ["targets:", "probes: {cadence: periodic, periodic: {every_n_runs: 2}}\ntargets:"]
    steps:
      - write: {m.sql: ["refresh:", "bounded_domain: {column: store_id, max_cardinality: 1}\nrefresh:"]}
        sql: INSERT INTO orders VALUES (1, 1, 1, '{0}', '{0}', 1, 1, NULL)
        run: ""
      - {load: 1, run: ""}
      - {load: 2, run: "", fails: DeclaredBoundedDomainExceeded}

  - name: a-fact-with-no-match-disproves-referential-integrity
    files:
      m.sql: *enriched
      sources/shop/customers.yml: ["unique_key:", "referential_integrity: [customer_id]\nunique_key:"]
    steps:
      - write: {m.sql: [LEFT JOIN, JOIN]}
        sql: INSERT INTO customers (customer_id) VALUES (50); INSERT INTO orders VALUES (1, 50, 1, '{0}', '{0}', 1, 1, NULL)
        run: ""
      - sql: INSERT INTO orders VALUES (2, 51, 1, '{1}', '{1}', 1, 1, NULL)
        run: ""
        fails: SourceCountPreservationViolated
        says: customer_id=51

  - name: a-time-that-goes-backwards-disproves-monotonicity
    files:
      m.sql: |
        ---
        refresh: incremental
        timeseries: {event_time_column: placed_at, partition_column: day, granularity: day, assert_monotonic: true}
        ---
        SELECT placed_at, make_date(year(order_date), month(order_date), day(order_date)) AS day
        FROM smelt.sources.shop.orders
    steps:
      - {load: [0, 2], run: ""}
      - {sql: "INSERT INTO orders VALUES (900, 1, 1, '{0}', '{3}', 1, 1, NULL)", run: "", fails: DeclaredMonotonicityViolated}

  - name: a-refused-model-does-not-run
    files: {m.sql: *daily}
    steps:
      - write: {m.sql: ["SUM(total)", "LAG(SUM(total)) OVER (PARTITION BY store_id ORDER BY order_date)", "ALL", "1, 2"]}
        load: [0, 2]
        run: ""
        fails: MaintenanceReachNotDerivable
      - {write: {m.sql: ["refresh:", "safety_overrides: {allow_window_functions: true}\nrefresh:"]}, run: ""}
      - {load: 1, run: ""}

  - name: expired-partitions-never-delete-derived-rows
    files: {m.sql: *daily, sources/shop/orders.yml: *ten_days}
    steps:
      - {load: [8, 12], run: ""}
      - sql: DELETE FROM orders WHERE order_date < '{10}'
        load: 13
        run: ""
        apart: [m]
        rows: &all_days {"SELECT COUNT(DISTINCT order_date) FROM m": [[6]]}
      - {run: "--start {8} --end {9}", fails: SourceRetentionExceeded}
      - {run: --full-refresh, fails: SourceRetentionExceeded}
      - {write: {m.sql: ["SUM(total)", "SUM(total * 2)"]}, run: "", fails: SourceRetentionExceeded}
      - run: --allow-full-refresh
        says: m_before_
        rows: {"SELECT COUNT(*) FROM duckdb_tables() WHERE table_name LIKE 'm_before_%' AND estimated_size > (SELECT COUNT(*) FROM m)": [[1]]}

  - name: a-dimension-change-that-would-reach-expired-rows-stops
    files: {m.sql: *enriched, sources/shop/orders.yml: *ten_days}
    steps:
      - {load: [15, 16], run: ""}
      - {sql: "UPDATE customers SET country = 'young'", run: ""}
      - {write: {sources/shop/orders.yml: [10 days, 3 days]}, sql: "UPDATE customers SET country = 'old'", run: "", fails: SourceRetentionExceeded}

  - name: frozen-partitions-are-not-rewritten
    files: {m.sql: *enriched}
    steps:
      - {write: {m.sql: ["refresh:", "contract: {frozen_horizon: '2 days'}\nrefresh:"]}, load: [0, 4], run: ""}
      - sql: UPDATE customers SET country = 'moved'
        run: ""
        apart: [m]
        rows: {"SELECT MIN(order_date) = '{3}' FROM m WHERE country = 'moved'": [[true]]}
      - {load: [5, 12], run: "", apart: [m], rows: {"SELECT COUNT(DISTINCT order_date) FROM m": [[13]]}}
      - {load: 1, run: "", fails: ContractLateArrivalOutsideHorizon}

  - name: a-deferred-model-waits-until-it-lags-too-far
    files: {m.sql: *daily}
    steps:
      - {write: {m.sql: ["refresh:", "contract: {deferral: '2 days'}\nrefresh:"]}, load: 0, run: ""}
      - {load: [1, 2], run: "", strategy: {m: up to date}, apart: [m]}
      - {load: 3, run: "", strategy: {m: DeleteInsert}}

  - name: departed-keys-are-kept-and-marked
    files: {m.sql: *countries}
    steps:
      - {sql: "INSERT INTO customers (customer_id) VALUES (50)", run: ""}
      - {sql: "DELETE FROM customers WHERE customer_id = 50", run: "", apart: [m], rows: {SELECT customer_id FROM m WHERE gone: [[50]]}}
      - {run: --full-refresh, fails: RebuildLosesRows}
      - {sql: "INSERT INTO customers (customer_id) VALUES (50)", run: ""}

  - name: a-source-that-is-not-as-declared-is-named-before-any-write
    files: {m.sql: *daily}
    steps:
      - {sql: "ALTER TABLE orders RENAME total TO totl", run: "", fails: SourceColumnMissing, says: totl}
      - {sql: "ALTER TABLE orders RENAME totl TO total; ALTER TABLE orders ALTER order_date TYPE TIMESTAMP", run: "", fails: SourceTypeError}
      - {sql: DROP TABLE orders, run: "", fails: SourceTableMissing}
