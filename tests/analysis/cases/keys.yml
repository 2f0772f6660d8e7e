a-lookup-keeps-the-key:
  sql: SELECT e.id, t.tag FROM @events e LEFT JOIN @things t USING (k)
  keys: [[id]]
half-a-key-fans-out:
  sql: SELECT e.id, p.tag FROM @events e JOIN @pairs p USING (k)
  keys: [[id, tag]]
  repeated: [events, pairs]
or-in-a-join:
  sql: SELECT e.id FROM @events e JOIN @things t ON t.k = e.k OR t.k = e.n
  keys: []
a-function-of-the-key:
  sql: SELECT e.id FROM @events e JOIN @labels l ON lower(l.tag) = e.tag
  keys: []
a-key-cast-to-be-compared:
  sql: SELECT e.id FROM @events e JOIN (FROM @labels WHERE tag >= '0' AND tag < '2') l ON l.tag = e.n
  keys: []
  runs: false
concatenation-collides:
  sql: SELECT k || tag AS both FROM @pairs
  keys: []
unique-apart-from-nulls:
  sql: SELECT a.id FROM @events e LEFT JOIN @arrivals a ON a.id = e.id AND a.k = 1
  keys: []
  lax_keys: [[id]]
a-full-join-on-both-keys:
  sql: SELECT id FROM @events FULL JOIN @arrivals USING (id)
  keys: [[id]]
labelled-arms:
  sql: SELECT 'e' AS side, id FROM @events UNION ALL SELECT 'a', id FROM @arrivals
  keys: [[side, id]]
one-label-of-several-tells-the-arms-apart:
  sql: SELECT 'e' AS side, 0 AS w, id FROM @events UNION ALL SELECT 'a', 0, id FROM @arrivals
  keys: [[side, id]]
a-lookup-written-as-a-union:
  sql: SELECT e.id, l.name FROM @events e LEFT JOIN (SELECT 1 AS k, 'one' AS name UNION ALL SELECT 2, 'two') l USING (k)
  keys: [[id]]
a-lookup-written-as-a-union-with-two-key-columns:
  sql: SELECT e.id FROM @events e LEFT JOIN (SELECT 1 AS k, 1 AS n, 'a' AS v UNION ALL SELECT 1, 2, 'b' UNION ALL SELECT 2, 1, 'c') l USING (k, n)
  keys: [[id]]
a-lookup-written-as-a-union-that-repeats-its-key:
  sql: SELECT e.id FROM @events e LEFT JOIN (SELECT 1 AS k, 'one' AS name UNION ALL SELECT 1, 'uno') l USING (k)
  keys: []
a-default-for-a-key-that-is-never-null:
  sql: SELECT COALESCE(id, 0) AS id FROM @events
  keys: [[id]]
a-default-for-a-key-that-can-be-null:
  sql: SELECT COALESCE(k, 0) AS k FROM (SELECT DISTINCT k FROM @events)
  keys: []
a-default-for-a-key-that-a-join-pads:
  sql: SELECT COALESCE(a.id, 0) AS id FROM @events e LEFT JOIN @arrivals a ON a.id = e.id
  keys: []
a-month-cast-to-a-date:
  sql: SELECT m::DATE AS m FROM (SELECT DISTINCT date_trunc('month', ts) AS m FROM @events)
  keys: [[m]]
an-hour-cast-to-a-date:
  sql: SELECT h::DATE AS h FROM (SELECT DISTINCT date_trunc('hour', ts) AS h FROM @events)
  keys: []
a-calendar-of-days:
  sql: SELECT t::DATE AS d FROM range(DATE '2026-01-01', DATE '2026-02-01', INTERVAL 1 DAY) r(t)
  keys: [[d]]
a-calendar-unnested:
  sql: SELECT unnest(generate_series(DATE '2026-01-01', DATE '2026-02-01', INTERVAL 1 DAY))::DATE AS d
  keys: [[d]]
a-series-unnested-for-each-row:
  sql: SELECT id, i FROM @events, unnest(range(n)) u(i)
  keys: [[id, i]]
a-series-unnested-beside-a-longer-list:
  sql: SELECT unnest(range(2)) AS i, unnest([1, 1, 1, 1]) + 1 AS j
  keys: []
a-series-unnested-before-a-longer-one:
  sql: SELECT unnest(range(2)) AS i, i + 1 AS k, unnest(range(5)) AS j
  keys: []
  not_null: []
a-calendar-of-hours:
  sql: SELECT t::DATE AS d FROM range(DATE '2026-01-01', DATE '2026-01-03', INTERVAL 12 HOUR) r(t)
  keys: []
a-key-with-a-prefix:
  sql: SELECT 'e-' || id AS id FROM @events
  keys: [[id]]
a-key-concatenated-with-constants:
  sql: SELECT concat('e-', id, '!') AS id FROM @events
  keys: [[id]]
two-columns-concatenated:
  sql: SELECT concat(id, id % 7) AS id FROM @events
  keys: []
digests-of-a-key:
  sql: SELECT md5(id::TEXT) AS a, sha1(id::TEXT) AS b, sha256(id::TEXT) AS c FROM @events
  keys: [[a], [b], [c]]
a-day-written-out:
  sql: SELECT strftime(d, '%Y%m%d') AS day, strftime(d, '%Y-%m') AS month FROM (SELECT DISTINCT ts::DATE AS d FROM @events)
  keys: [[day]]
a-time-written-as-its-day:
  sql: SELECT strftime(ts, '%Y-%m-%d') AS day FROM (SELECT DISTINCT ts FROM @events)
  keys: []
a-key-tried-as-text:
  sql: SELECT TRY_CAST(id AS VARCHAR) AS id FROM @events
  keys: [[id]]
a-key-tried-as-a-smaller-integer:
  sql: SELECT TRY_CAST(id + 1000 AS TINYINT) AS id FROM @events
  keys: []
labelled-arms-padded-with-null:
  sql: SELECT 'e' AS side, id, NULL AS k FROM @events UNION ALL SELECT 't', NULL, k FROM @things
  keys: [[side, id, k]]
labels-that-are-equal-as-text:
  sql: SELECT 1 AS side, id FROM @events UNION ALL SELECT '1', id FROM @arrivals
  keys: []
null-padding-inside-a-subquery:
  sql: SELECT id + 0 AS id, k FROM (SELECT DISTINCT 1 AS side, id, NULL AS k FROM @events UNION ALL SELECT 2, NULL, k FROM @things) WHERE side = 1
  keys: [[id, k]]
labels-that-are-equal-as-numbers:
  sql: SELECT 1 AS side, id FROM @events UNION ALL SELECT 1.0, id FROM @arrivals
  keys: []
rollup-over-a-nullable-column:
  sql: SELECT k, count(*) AS n FROM @events GROUP BY ROLLUP (k)
  keys: []
rollup-with-its-flag:
  sql: SELECT k, grouping(k) AS g FROM @events GROUP BY ROLLUP (k)
  keys: [[k, g]]
rollup-over-one-column-by-two-names:
  sql: SELECT a, b FROM (SELECT n AS a, n AS b FROM @events) GROUP BY ROLLUP (a, b)
  keys: [[a, b]]
unnest-repeats-rows:
  sql: SELECT id, unnest([1, 1]) AS one FROM @events
  keys: []
  repeated: [events]
a-constant-added-on-either-side:
  sql: SELECT 1 + id AS a, id + 1 AS b FROM @events
  keys: [[a], [b]]
is-true-is-no-equality:
  sql: SELECT n FROM @events WHERE id IS TRUE
  keys: []
any-of-a-list-is-no-equality:
  sql: SELECT n FROM @events WHERE id = ANY ([1, 2, 3, 4, 5, 6])
  keys: []
any-of-a-computed-list:
  sql: SELECT e.id FROM @events e JOIN @things t ON t.k = ANY ([e.k, e.n])
  keys: []
in-a-list-value:
  sql: SELECT e.id FROM @events e JOIN @things t ON t.k IN [e.k, e.n]
  keys: []
in-a-twice-bracketed-subquery:
  sql: SELECT n FROM @events WHERE id IN ((SELECT k FROM @things))
  keys: []
values-that-are-equal-as-numbers:
  sql: SELECT x FROM (VALUES (1), (1.0)) AS v(x)
  keys: []
using-leaves-a-second-name-alone:
  sql: SELECT * FROM (SELECT id, id AS copy FROM @events WHERE n = 1) RIGHT JOIN (SELECT id FROM @arrivals) USING (id)
  keys: [[id]]
  not_null: [id]
having-without-group-by:
  sql: SELECT 1 AS one FROM @events HAVING 1 < 2
  keys: [[]]
  additive: []
an-aggregate-only-in-order-by:
  sql: SELECT 1 AS one FROM @events ORDER BY count(*)
  keys: [[]]
  additive: []
fetch-first-row:
  sql: SELECT id FROM @events ORDER BY id FETCH FIRST 1 ROW ONLY
  keys: [[]]
limit-one-percent:
  sql: SELECT n FROM @events LIMIT 1%
  keys: []
a-rank-with-its-own-order:
  sql: SELECT row_number(ORDER BY n) OVER (ORDER BY id ROWS 1 PRECEDING) AS rn FROM @events
  gap: ORDER BY of its own
a-collation-in-the-join:
  sql: SELECT e.id FROM @events e JOIN @labels l ON l.tag = e.tag COLLATE NOCASE
  keys: []
a-collation-from-a-subquery:
  sql: SELECT e.id FROM (SELECT id, tag COLLATE NOCASE AS tag FROM @events) e JOIN @labels USING (tag)
  keys: []
a-collation-from-a-view:
  up: SELECT id, lower(tag COLLATE NOCASE) AS tag FROM @events
  sql: SELECT e.id FROM @up e JOIN @labels USING (tag)
  keys: []
a-collated-column-is-no-constant:
  sql: SELECT t FROM (SELECT tag COLLATE NOCASE AS t FROM @events) WHERE t = 'a'
  keys: []
exists-rejects-nulls-as-a-semi-join-does:
  sql: SELECT k FROM @events e WHERE EXISTS (FROM @things t WHERE t.k = e.k)
  not_null: [k]
grouping-sets-repeat-rows:
  sql: SELECT id, d FROM @events GROUP BY CUBE (id, d)
  repeated: [events]
grouping-sets-by-two-aliases:
  sql: SELECT n AS a, n AS b FROM @events GROUP BY ROLLUP (a, b)
  gap: two aliases
unnest-in-order-by:
  sql: SELECT id FROM @events ORDER BY unnest([1, 2])
  gap: UNNEST in ORDER BY
a-month-equals-30-days:
  sql: SELECT i, id FROM (VALUES (INTERVAL 1 MONTH), (INTERVAL 30 DAY)) t(i), (SELECT INTERVAL 1 MONTH AS j, id FROM @events)
  keys: []
a-month-is-no-label:
  sql: SELECT INTERVAL 1 MONTH AS side, id FROM @events UNION ALL SELECT INTERVAL 30 DAY, id FROM @arrivals
  keys: []
nth-value-by-a-column:
  sql: SELECT DISTINCT d, nth_value(id, n) OVER (PARTITION BY d) AS s FROM @events
  keys: [[d, s]]
asof-right-join:
  sql: SELECT a.id FROM @events e ASOF RIGHT JOIN @arrivals a ON e.ts >= a.ts
  gap: ASOF RIGHT
a-window-repeated-in-qualify:
  sql: SELECT k, row_number() OVER (PARTITION BY k) AS rn FROM @events QUALIFY row_number() OVER (PARTITION BY k) <= 2
  keys: [[k, rn]]
  volatile: {}
date-add-is-a-plus:
  sql: SELECT date_add(ts, INTERVAL 90 MINUTE) AS t FROM (SELECT DISTINCT ts FROM @pings)
  keys: [[t]]
  reach: {t: {pings: [2, 0]}}
