chance-and-clocks:
  sql: SELECT id, random() AS a, now() AS b, current_date AS c, uuid() AS u, age(ts) AS g FROM @events
  volatile: {a: Row, b: Run, c: Run, u: Row, g: Run}
through-a-view:
  up: SELECT id, random() AS r FROM @events
  sql: SELECT id FROM @up WHERE r < 0.5
  volatile: {rows: Row}
a-sample:
  sql: SELECT id FROM @events USING SAMPLE 3 ROWS
  volatile: {rows: Row}
  additive: []
group-by-all-leaves-out-chance:
  sql: SELECT (random() * 3)::INT AS r, count(*) AS n FROM @events GROUP BY ALL
  volatile: {r: Row}
  keys: [[]]
order-of-arrival:
  sql: SELECT k, any_value(n) AS a, list(n) AS b, list(n ORDER BY n) AS c, first(n ORDER BY id) AS e FROM @events GROUP BY k
  volatile: {a: Run, b: Run}
order-of-arrival-in-a-rollup:
  sql: SELECT k, any_value(k) AS a FROM @arrivals GROUP BY ROLLUP (k)
  volatile: {a: Run}
ties-in-max-by:
  sql: SELECT k, max_by(tag, n) AS a, max_by(tag, id) AS b, arg_min(n, n) AS c FROM @events GROUP BY k
  volatile: {a: Run}
ties-in-mode:
  sql: SELECT k, mode(n) AS a FROM @events GROUP BY k
  volatile: {a: Run}
ties-in-a-limit:
  sql: SELECT n, tag FROM @events ORDER BY n LIMIT 3
  volatile: {tag: Run}
a-total-order:
  sql: SELECT k, tag FROM @events QUALIFY row_number() OVER (PARTITION BY k ORDER BY id) = 1
  volatile: {}
ties-in-a-dedupe:
  sql: SELECT DISTINCT ON (k) k, n, tag FROM @events ORDER BY n
  volatile: {tag: Run}
ties-reach-a-computed-column:
  sql: SELECT k, next FROM (SELECT k, id + 1 AS next, row_number() OVER (PARTITION BY k) AS rn FROM @events) WHERE rn = 1
  volatile: {next: Run}
ties-decide-another-condition:
  sql: SELECT k FROM @events QUALIFY n > 2 AND row_number() OVER (PARTITION BY k) = 1
  volatile: {rows: Run}
ties-decide-an-earlier-filter:
  sql: SELECT k FROM (FROM (SELECT k, n, row_number() OVER (PARTITION BY k) AS rn FROM @events) WHERE n > 2) WHERE rn = 1
  volatile: {rows: Run}
ties-pair-two-windows:
  sql: SELECT k, row_number() OVER (PARTITION BY k) AS rn, count(*) OVER (PARTITION BY n) AS c FROM @events
  volatile: {rn: Run}
copies-of-a-row-may-be-numbered-either-way:
  sql: SELECT e.id, row_number() OVER (PARTITION BY e.d ORDER BY e.id) AS rn FROM @events e JOIN @pairs p USING (k)
  volatile: {}
ties-in-an-asof-join:
  sql: SELECT a.id, e.d, e.n FROM @arrivals a ASOF JOIN @events e ON a.loaded >= e.d
  volatile: {n: Run}
ties-in-a-rows-frame:
  sql: SELECT id, sum(n) OVER (ORDER BY d ROWS 1 PRECEDING) AS a, sum(n) OVER (ORDER BY d) AS b FROM @events
  volatile: {a: Run}
ties-and-an-excluded-row:
  sql: SELECT id, first_value(k) OVER (ORDER BY k RANGE 1 PRECEDING EXCLUDE CURRENT ROW) AS a FROM @arrivals
  volatile: {}
an-array-from-a-subquery:
  sql: SELECT k, ARRAY(SELECT n FROM @events e WHERE e.k = t.k) AS all_n FROM @things t
  gap: ARRAY
  volatile: {rows: Run, k: Run, all_n: Run}
in-a-query-that-is-not-followed:
  sql: SELECT COLUMNS('^k'), random() AS r FROM @things
  gap: COLUMNS
  volatile: {rows: Row, k: Row, r: Row}
ties-in-a-query-that-is-not-followed:
  sql: SELECT COLUMNS('^n') FROM @events LIMIT 2
  gap: COLUMNS
  volatile: {rows: Run, n: Run}
