# What the other files here start from. `player.py` says what the steps mean.
start:
  - write:
      smelt.yml: ""
      models/sources/sales.yml: |
        columns: [{name: d, type: DATE}, {name: k, type: INTEGER}, {name: n, type: INTEGER}]
        timeseries: {event_time_column: d, partition_column: d, granularity: day}
        mutation_profile: append_only
      models/sources/rates.yml: |
        columns: [{name: k, type: INTEGER}, {name: rate, type: INTEGER}]
        unique_key: k
  - sql: CREATE TABLE sources_sales (d DATE, k INTEGER, n INTEGER)
  - sql: CREATE TABLE sources_rates (k INTEGER, rate INTEGER)
  - sql: INSERT INTO sources_sales VALUES (DATE '2026-01-01', 1, 1), (DATE '2026-01-02', 2, 2)
  - sql: INSERT INTO sources_rates VALUES (1, 10), (2, 20)

pieces:
  - &daily |
    ---
    refresh: incremental
    timeseries: {event_time_column: d, partition_column: d, granularity: day}
    ---
    SELECT d, k, SUM(n) AS n FROM smelt.sources.sales GROUP BY d, k
  - &daily_priced |
    ---
    refresh: incremental
    timeseries: {event_time_column: d, partition_column: d, granularity: day}
    ---
    SELECT d, n * rate AS price FROM smelt.sources.sales LEFT JOIN smelt.sources.rates USING (k)
  - &reader |
    ---
    refresh: incremental
    timeseries: {event_time_column: d, partition_column: d, granularity: day}
    ---
    SELECT d, SUM(n) AS n FROM smelt.m GROUP BY d
  - &totals |
    ---
    refresh: incremental
    grain: key
    ---
    SELECT k, SUM(n * rate) AS n
    FROM smelt.sources.sales LEFT JOIN smelt.sources.rates USING (k) GROUP BY k
  - &history |
    ---
    refresh: incremental
    ---
    SELECT k, d, LEAD(d) OVER (PARTITION BY k ORDER BY d) AS till FROM smelt.sources.sales
  - &run {run: ""}
  - &day_3 {sql: "INSERT INTO sources_sales VALUES (DATE '2026-01-03', 1, 3)"}
  - &day_5 {sql: "INSERT INTO sources_sales VALUES (DATE '2026-01-05', 1, 5)"}
  - &new_rates {sql: "UPDATE sources_rates SET rate = rate + 1"}
  - &deferred {write: {models/m.sql: ["refresh:", "contract: {deferral: 2 days}\nrefresh:"]}}
  - &forward_only {write: {models/m.sql: ["refresh:", "forward_only: true\nrefresh:"]}}
  - &five_days {write: {models/sources/sales.yml: ["mutation_", "retention: 5 days\nmutation_"]}}
  - &day_1_expires {expire: "DELETE FROM sources_sales WHERE d < DATE '2026-01-02'"}
