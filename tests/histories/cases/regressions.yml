# Each was once a wrong table or a wrong refusal.
cases:
  deferred-rows-are-not-counted-twice-after-a-dimension-changes:
    - {write: {models/m.sql: *totals}}
    - *deferred
    - *run
    - *day_3
    - *new_rates
    - *run
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2026-01-09', 1, 5)"}
    - {run: "", rows: {SELECT n FROM m WHERE k = 1: [[99]]}}

  a-deferred-window-is-not-skipped-for-good:
    - {write: {models/m.sql: *totals}}
    - *deferred
    - *run
    - *day_3
    - {run: --start 2026-01-03 --end 2026-01-04}
    - *day_5
    - {run: --start 2026-01-04 --end 2026-01-06, rows: {SELECT n FROM m WHERE k = 1: [[90]]}}

  changes-made-before-a-source-became-append-only-are-applied:
    - {write: {models/m.sql: *history, models/sources/sales.yml: [append_only, mutable_snapshot]}}
    - *run
    - {sql: "UPDATE sources_sales SET k = 3 WHERE k = 1"}
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2026-01-01', 4, 1)"}
    - {sql: "DELETE FROM sources_sales WHERE k = 2"}
    - {write: {models/sources/sales.yml: [mutable_snapshot, append_only]}}
    - *run

  a-reader-does-not-run-on-a-table-whose-columns-were-edited:
    - {write: {models/m.sql: *daily, models/reader.sql: *reader}}
    - *run
    - {write: {models/m.sql: ["AS n", "AS n, COUNT(*) AS sold"]}}
    - {run: --select reader, refuses: InputNotBuilt}
    - *run

  a-source-that-gains-fractions-is-not-rounded:
    - {write: {models/m.sql: *daily, models/reader.sql: *reader}}
    - *run
    - {sql: "ALTER TABLE sources_sales ALTER n TYPE DECIMAL(9, 2)"}
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2026-01-03', 1, 1.6)"}
    - *run

  nor-is-it-rounded-below-a-table-that-was-refreshed-by-hand:
    - {write: {models/m.sql: *daily, models/reader.sql: *reader}}
    - *run
    - {sql: "ALTER TABLE sources_sales ALTER n TYPE DECIMAL(9, 2)"}
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2026-01-03', 1, 1.6)"}
    - {run: --select m --full-refresh}
    - *run

  departed-keys-go-once-they-are-no-longer-retained:
    - write:
        models/m.sql: |
          ---
          refresh: incremental
          unique_key: k
          contract: {retain_departed: true}
          ---
          SELECT k, rate FROM smelt.sources.rates
    - *run
    - {sql: "DELETE FROM sources_rates WHERE k = 1"}
    - {run: "", rows: {SELECT COUNT(*) FROM m: [[2]]}}
    - {write: {models/m.sql: ["contract: {retain_departed: true}\n", ""]}}
    - *run

  partitions-that-thaw-catch-up:
    - {write: {models/m.sql: *daily_priced}}
    - {write: {models/m.sql: ["refresh:", "contract: {frozen_horizon: 1 day}\nrefresh:"]}}
    - *run
    - *new_rates
    - {run: "", rows: {SELECT MIN(price) FROM m: [[10]]}}
    - {write: {models/m.sql: ["frozen_horizon: 1 day", ""]}}
    - *run

  old-logic-goes-once-edits-are-no-longer-forward-only:
    - {write: {models/m.sql: *daily}}
    - *forward_only
    - *run
    - {write: {models/m.sql: ["SUM(n)", "SUM(n + 1)"]}}
    - {run: "", rows: {SELECT SUM(n) FROM m: [[3]]}}
    - {write: {models/m.sql: ["forward_only: true\n", ""]}}
    - *run

  a-column-that-returns-with-another-type-is-not-rounded:
    - {write: {models/m.sql: *daily}}
    - *forward_only
    - *run
    - {write: {models/m.sql: [", SUM(n) AS n", ", COUNT(*) AS sold"]}}
    - *run
    - {write: {models/m.sql: ["AS sold", "AS sold, SUM(n) / 2 AS n"]}}
    - *day_3
    - {run: "", rows: {SELECT MAX(n) FROM m: [[1.5]]}}

  a-forward-only-edit-does-not-mix-two-keys:
    - write:
        models/m.sql: |
          ---
          refresh: incremental
          grain: key
          ---
          SELECT k, COUNT(DISTINCT d) AS days FROM smelt.sources.sales GROUP BY ALL
    - *forward_only
    - *run
    - {write: {models/m.sql: ["SELECT k,", "SELECT k, n % 2 AS odd,"]}}
    - *day_3
    - {run: "", rows: {SELECT SUM(days) FROM m: [[3]]}}

  a-key-s-history-is-not-recomputed-without-its-expired-rows:
    - {write: {models/m.sql: *history}}
    - *five_days
    - {run: --today 2026-01-03}
    - *day_1_expires
    - *day_5
    - {run: --today 2026-01-07, refuses: SourceRetentionExceeded}

  a-fold-whose-state-was-dropped-is-rebuilt:
    - {write: {models/m.sql: *totals}}
    - *run
    - {drop: _smelt_state_m}
    - *day_3
    - *run

  a-model-that-reads-itself-keeps-rows-with-no-time:
    - write:
        models/m.sql: |
          ---
          refresh: incremental
          timeseries: {event_time_column: t, partition_column: t, granularity: day}
          ---
          SELECT x.d AS t, x.k, CAST(x.n + COALESCE(y.n, 0) AS BIGINT) AS n
          FROM smelt.sources.sales AS x LEFT JOIN smelt.m AS y ON y.t = x.d - 1
    - *run
    - {sql: "INSERT INTO sources_sales VALUES (NULL, 1, 1)"}
    - *run

  reordered-columns-do-not-swap-their-fold-state:
    - write:
        models/m.sql: |
          ---
          refresh: incremental
          grain: key
          ---
          SELECT k, spread, least_n FROM (
            SELECT k, MAX(n) AS most, MIN(n) AS least_n, MAX(n) - MIN(n) AS spread
            FROM smelt.sources.sales GROUP BY k)
    - *day_3
    - *run
    - {write: {models/m.sql: ["MAX(n) AS most, MIN(n) AS least_n", "MIN(n) AS least_n, MAX(n) AS most"]}}
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2026-01-04', 1, 2)"}
    - *run

  a-far-future-row-does-not-make-millions-of-batches:
    - {write: {models/m.sql: *daily}}
    - {sql: "INSERT INTO sources_sales VALUES (DATE '9999-12-31', 1, 1)"}
    - {run: --batch-size 1}
    - *run

  windows-over-rows-that-have-since-expired-do-not-block-a-catch-up:
    - {write: {models/m.sql: *daily, models/sources/sales.yml: [append_only, mutable_snapshot]}}
    - {write: {models/m.sql: ["SUM(n)", "SUM(SUM(n)) OVER (ORDER BY d RANGE INTERVAL 1 DAY PRECEDING)"]}}
    - *five_days
    - {run: --start 2026-01-01 --end 2026-01-03 --today 2026-01-03}
    - {expire: DELETE FROM sources_sales}
    - {sql: "INSERT INTO sources_sales VALUES (DATE '2026-01-20', 1, 1)"}
    - {run: --today 2026-01-21, rows: {SELECT COUNT(*) FROM m: [[3]]}}

  with-no-ledger-a-row-that-leaves-its-partition-upstream-goes:
    - write:
        smelt.yml: "state: {warehouse_tables: none}"
        models/m.sql: |
          ---
          {refresh: incremental, unique_key: k}
          ---
          FROM smelt.sources.sales QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY d DESC, n) = 1
        models/reader.sql: *reader
    - *run
    - *day_3
    - {run: --start 2026-01-03 --end 2026-01-04, complete: true}

  with-no-ledger-an-emptied-dimension-is-applied:
    - {write: {smelt.yml: "state: {warehouse_tables: none}", models/m.sql: *daily_priced}}
    - *run
    - {sql: DELETE FROM sources_rates}
    - {run: --start 2026-01-03 --end 2026-01-04, complete: true}
