models:
  - &hits |
    columns:
      - {name: hit_id, type: INTEGER, nullable: false}
      - {name: visitor, type: INTEGER}
      - {name: seen_at, type: TIMESTAMP, nullable: false}
      - {name: landed_on, type: DATE, nullable: false}
    timeseries: {event_time_column: seen_at, partition_column: landed_on, granularity: day}
    mutation_profile: {kind: append_only, key_recurrence: {key: [hit_id], window: '1 day'}}
  - &balance |
    ---
    refresh: incremental
    timeseries: {event_time_column: day, partition_column: day, granularity: day}
    ---
    WITH sold AS (SELECT order_date AS day, SUM(items) AS units FROM smelt.sources.shop.orders GROUP BY 1)
    SELECT sold.day, sold.units + COALESCE(previous.to_date, 0) AS to_date
    FROM sold
    LEFT JOIN smelt.m AS previous ON previous.day = sold.day - 1
  - &balance_holds
    "SELECT COUNT(*) FILTER (to_date <> expected) FROM m FULL JOIN (SELECT order_date AS day, SUM(SUM(items)) OVER (ORDER BY order_date) AS expected FROM orders GROUP BY 1) USING (day) HAVING COUNT(*) = COUNT(to_date)": [[0]]

scenarios:
  - name: redelivered-events-are-deduplicated-by-key
    files:
      sources/shop/hits.yml: *hits
      by_rank.sql: |
        ---
        refresh: incremental
        timeseries: {event_time_column: seen_at, partition_column: day, granularity: day}
        ---
        SELECT hit_id, seen_at, CAST(seen_at AS DATE) AS day FROM smelt.sources.shop.hits
        QUALIFY ROW_NUMBER() OVER (PARTITION BY hit_id ORDER BY seen_at) = 1
      by_group.sql: |
        ---
        refresh: incremental
        timeseries: {event_time_column: seen_at, partition_column: day, granularity: day}
        ---
        SELECT hit_id, CAST(MIN(seen_at) AS DATE) AS day FROM smelt.sources.shop.hits GROUP BY 1
      folded.sql: |
        ---
        refresh: incremental
        unique_key: hit_id
        timeseries: {event_time_column: seen_at, partition_column: day, granularity: day}
        ---
        SELECT hit_id, CAST(MIN(seen_at) AS DATE) AS day FROM smelt.sources.shop.hits GROUP BY 1
    steps:
      - sql: INSERT INTO hits VALUES (1, 1, '{0} 10:00', '{0}'), (2, 1, '{5} 00:10', '{5}'), (3, 1, '{5} 23:00', '{5}')
        run: ""
      - sql: INSERT INTO hits VALUES (2, 1, '{4} 23:50', '{6}'), (3, 1, '{6} 01:00', '{6}')
        run: --start {6} --end {7}
        strategy: {by_rank: DeleteInsert, by_group: DeleteInsert, folded: KeyedFold}
      - sql: UPDATE by_rank SET hit_id = -1 WHERE hit_id = 1; INSERT INTO hits VALUES (4, 1, '{7}', '{7}')
        run: ""
        apart: [by_rank]
        rows: {SELECT MIN(hit_id) FROM by_rank: [[-1]]}
      - {sql: "INSERT INTO hits VALUES (1, 1, '{8}', '{8}')", run: "", fails: KeyedRecurrenceBoundViolated, says: hit_id=1}

  - name: a-latest-value-table-recomputes-only-the-keys-with-new-rows
    files:
      staged.sql: "SELECT *, customer_id AS buyer FROM smelt.sources.shop.orders WHERE items > 1\n"
      m.sql: |
        ---
        refresh: incremental
        unique_key: customer_id
        ---
        SELECT customer_id, order_id FROM smelt.sources.shop.orders
        QUALIFY ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY placed_at DESC, order_id) = 1
           AND total > 1
      through_a_view.sql: |
        ---
        refresh: incremental
        grain: key
        ---
        SELECT DISTINCT ON (buyer) buyer, order_id FROM smelt.staged ORDER BY buyer, placed_at DESC, order_id
    steps:
      - {load: [0, 2], run: ""}
      - {load: 5, run: "", strategy: {m: PerGroupRecompute, through_a_view: PerGroupRecompute}}
      - {load: 1, run: ""}
      - sql: UPDATE m SET order_id = -1; INSERT INTO orders VALUES (900, NULL, 1, '{6}', '{6}', 9, 1, NULL)
        run: ""
        apart: [m]
        rows: {SELECT * FROM m WHERE order_id > 0: [[null, 900]]}

  - name: a-history-table-patches-the-neighbours-of-a-late-row
    files:
      m.sql: |
        ---
        refresh: incremental
        ---
        SELECT store_id, total, placed_at AS valid_from,
          LEAD(placed_at) OVER (PARTITION BY store_id ORDER BY placed_at, order_id) AS valid_to
        FROM smelt.sources.shop.orders
    steps:
      - {load: [0, 2], run: ""}
      - {load: 4, run: "", strategy: {m: PerGroupRecompute}}
      - {load: 1, run: ""}
      - sql: UPDATE m SET total = -1; INSERT INTO orders VALUES (900, 1, 1, '{1}', '{5}', 9, 1, NULL)
        run: ""
        apart: [m]
        rows: {SELECT DISTINCT store_id FROM m WHERE total > 0: [[1]]}

  - name: a-model-reads-its-own-earlier-partitions-in-time-order
    files: {m.sql: *balance}
    steps:
      - {load: [0, 2], run: "", rows: *balance_holds}
      - {load: [3, 4], run: "--start {3} --end {5}", rows: *balance_holds}
      - {load: 1, run: "", rows: *balance_holds}
      - {run: "", strategy: {m: up to date}}
      - {command: verify}
      - {write: {m.sql: ["SUM(items)", "SUM(items + 0)"]}, run: "", rows: *balance_holds}

  - name: a-model-may-not-read-the-partition-that-it-is-writing
    files: {m.sql: *balance}
    steps:
      - {write: {m.sql: [" - 1", ""]}, load: 0, run: "", fails: CircularDependency}

  - name: a-stray-time-stops-a-model-that-reads-itself
    files: {m.sql: *balance}
    steps:
      - {load: [0, 2], run: "", rows: *balance_holds}
      - sql: INSERT INTO orders SELECT * REPLACE (-1 AS order_id, DATE '9999-12-30' AS order_date) FROM orders LIMIT 1
        run: ""
        fails: TooManyPartitions
