# Ways in which incremental pipelines go silently wrong. The sales start as days 1 and 2 of 2026.
cases:
  # Keys and merges
  a-null-key-is-matched-and-a-replay-adds-nothing:
    - {write: {models/m.sql: *totals}}
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2026-01-02', NULL, 1)"}
    - *run
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2026-01-03', NULL, 1)"}
    - *day_3
    - &run_day_3 {run: --start 2026-01-03 --end 2026-01-04, complete: true}
    - *run_day_3

  a-key-whose-row-is-older-than-the-window-keeps-one-row-and-the-newest-wins:
    - write:
        models/m.sql: |
          ---
          refresh: incremental
          unique_key: k
          ---
          SELECT k, d, n FROM smelt.sources.sales
          QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY d DESC, n) = 1
    - *run
    - *day_5
    - {run: --start 2026-01-05 --end 2026-01-06, complete: true}
    - *day_3
    - *run_day_3

  a-row-that-is-deleted-or-filtered-out-leaves-its-group:
    - write:
        models/sources/sales.yml: [append_only, mutable_snapshot]
        models/m.sql: |
          ---
          refresh: incremental
          grain: key
          ---
          SELECT k, MAX(n) AS most, AVG(n) AS mean, COUNT(DISTINCT n) AS kinds
          FROM smelt.sources.sales WHERE n > 0 GROUP BY k
    - *day_3
    - *run
    - {sql: "DELETE FROM sources_sales WHERE n = 3"}
    - {sql: "UPDATE sources_sales SET n = 0 WHERE k = 2"}
    - *run

  # Time
  late-rows-within-the-lateness-reach-downstream-and-later-ones-wait-for-a-catch-up:
    - {write: {models/m.sql: *daily, models/reader.sql: *reader}}
    - {write: {models/sources/sales.yml: ["mutation_", "source_lateness: 1 day\nmutation_"]}}
    - *run
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2026-01-01', 1, 100), (DATE '2026-01-02', 1, 10)"}
    - {run: --start 2026-01-03 --end 2026-01-04, rows: {SELECT SUM(n) FROM reader: [[13]]}}
    - *run

  a-row-on-a-boundary-belongs-to-one-window:
    - {write: {models/m.sql: *daily}}
    - {run: --start 2026-01-01 --end 2026-01-02, rows: {SELECT n FROM m: [[1]]}}
    - {run: --start 2026-01-02 --end 2026-01-03, complete: true}

  a-day-widens-to-its-whole-week-and-month-across-a-new-year:
    - write:
        models/weeks.sql: |
          ---
          refresh: incremental
          timeseries: {event_time_column: t, partition_column: t, granularity: week}
          ---
          SELECT date_trunc('week', d) AS t, SUM(n) AS n FROM smelt.sources.sales GROUP BY 1
        models/months.sql: |
          ---
          refresh: incremental
          timeseries: {event_time_column: t, partition_column: t, granularity: month}
          ---
          SELECT date_trunc('month', d) AS t, SUM(n) AS n FROM smelt.sources.sales GROUP BY 1
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2025-12-01', 1, 8), (DATE '2025-12-29', 1, 4)"}
    - *run
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2025-12-31', 1, 16)"}
    - {run: --start 2025-12-31 --end 2026-01-01, complete: true}

  a-day-that-is-still-running-stays-incomplete:
    - {write: {models/m.sql: *daily}}
    - {run: --today 2026-01-02, covers: {m: [2026-01-01..2026-01-02]}}
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2026-01-02', 2, 7)"}
    - {run: --today 2026-01-03, covers: {m: [2026-01-01..2026-01-03]}}

  a-missed-day-is-a-gap-that-a-catch-up-fills:
    - {write: {models/m.sql: *daily}}
    - {run: --start 2026-01-01 --end 2026-01-02}
    - *day_3
    - run: --start 2026-01-03 --end 2026-01-04
      covers: {m: [2026-01-01..2026-01-02, 2026-01-03..2026-01-04]}
    - {run: "", covers: {m: [2026-01-01..2026-01-04]}}

  rows-with-a-future-time-or-none-are-kept-and-advance-nothing:
    - {write: {models/m.sql: *daily}}
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2062-01-01', 1, 1)"}
    - {run: "", warns: FutureEventTime, covers: {m: [2026-01-01..2026-01-03]}}
    - {sql: "INSERT INTO sources_sales VALUES (NULL, 1, 1), (DATE 'infinity', 1, 1)"}
    - {run: "", warns: NullEventTime, covers: {m: [2026-01-01..2026-01-03]}}
    - *day_3
    - *run_day_3
    - *run

  a-window-that-upstream-has-not-loaded-is-not-done:
    - {write: {models/m.sql: *daily, models/reader.sql: *reader}}
    - *run
    - {run: --start 2026-01-03 --end 2026-01-04, covers: &two_days {m: [2026-01-01..2026-01-03], reader: [2026-01-01..2026-01-03]}}
    - *day_3
    - {run: --start 2026-01-03 --end 2026-01-04 --select reader, covers: *two_days}
    - *run

  # Windows and batches
  a-changed-day-rewrites-the-later-days-that-it-feeds-through-a-view-in-any-batches:
    - write:
        models/weekly.sql: |
          SELECT d, SUM(SUM(n)) OVER (ORDER BY d RANGE INTERVAL 2 DAYS PRECEDING) AS n
          FROM smelt.sources.sales GROUP BY d
        models/m.sql: |
          ---
          refresh: incremental
          timeseries: {event_time_column: d, partition_column: d, granularity: day}
          ---
          SELECT d, SUM(n) OVER (ORDER BY d RANGE INTERVAL 2 DAYS PRECEDING) AS n FROM smelt.weekly
    - *day_3
    - *day_5
    - {run: --batch-size 1}
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2026-01-01', 1, 100)"}
    - {run: --start 2026-01-01 --end 2026-01-02 --batch-size 1, complete: true}

  a-time-filter-stays-above-a-limit-a-ranking-and-an-outer-join:
    - write:
        models/top.sql: |
          ---
          refresh: incremental
          timeseries: {event_time_column: d, partition_column: d, granularity: day}
          safety_overrides: {allow_limit: true}
          ---
          SELECT d, n FROM smelt.sources.sales ORDER BY n DESC, d LIMIT 2
        models/firsts.sql: |
          ---
          refresh: incremental
          timeseries: {event_time_column: d, partition_column: d, granularity: day}
          ---
          SELECT d, k FROM smelt.sources.sales QUALIFY RANK() OVER (PARTITION BY k ORDER BY d) = 1
        models/unsold.sql: |
          ---
          refresh: incremental
          timeseries: {event_time_column: d, partition_column: d, granularity: day}
          ---
          SELECT d, k FROM smelt.sources.rates LEFT JOIN smelt.sources.sales USING (k)
    - {sql: "INSERT INTO sources_rates VALUES (3, 30)"}
    - *run
    - *day_3
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2026-01-03', 3, 0)"}
    - *run_day_3

  a-time-filter-does-not-bind-to-one-side-of-an-or:
    - {write: {models/m.sql: *daily}}
    - {write: {models/m.sql: ["GROUP BY", "WHERE k = 2 OR n > 0 GROUP BY"]}}
    - *run
    - *day_3
    - *run_day_3

  a-window-applies-a-changed-dimension-to-all-history:
    - {write: {models/m.sql: *daily_priced}}
    - *run
    - *new_rates
    - *run_day_3

  # Runs and stored tables
  a-backfill-that-fails-halfway-keeps-its-batches-and-holds-back-its-readers:
    - {write: {models/m.sql: *daily, models/reader.sql: *reader}}
    - *run
    - *day_3
    - *day_5
    - run: --batch-size 1
      fail_write: 6
      rows: {SELECT SUM(n) FROM m: [[6]], SELECT SUM(n) FROM reader: [[3]]}
    - *run

  a-dropped-table-loses-its-coverage:
    - {write: {models/m.sql: *daily}}
    - *run
    - {drop: m}
    - {run: --start 2026-01-02 --end 2026-01-03, covers: {m: [2026-01-02..2026-01-03]}}
    - *run

  columns-are-written-by-name-and-a-new-type-is-not-rounded:
    - {write: {models/m.sql: *daily, models/reader.sql: *reader}}
    - *run
    - {write: {models/m.sql: ["d, k, SUM(n) AS n", "SUM(n) AS n, d, k"]}}
    - *day_3
    - *run
    - {write: {models/m.sql: ["SUM(n)", "SUM(n * 1.6)"]}}
    - {run: --select m}
    - *run

  a-window-over-a-table-with-no-record-is-not-folded-twice:
    - {write: {models/m.sql: *daily}}
    - *run
    - {drop: _smelt_ledger}
    - write:
        models/reader.sql: |
          ---
          refresh: incremental
          grain: key
          ---
          SELECT k, SUM(n) AS n FROM smelt.m GROUP BY k
    - {run: --select reader --start 2026-01-01 --end 2026-01-02}
    - *run

  a-late-row-after-an-expiry-does-not-block-a-fold-by-day:
    - {write: {models/m.sql: *daily}}
    - {write: {models/m.sql: ["refresh:", "grain: key\nrefresh:"]}}
    - *five_days
    - *day_5
    - {run: --today 2026-01-05}
    - *day_1_expires
    - *day_5
    - {run: --today 2026-01-07, rows: {SELECT SUM(n) FROM m: [[13]]}}
