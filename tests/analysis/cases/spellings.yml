quoted-and-mixed-case:
  sql: SELECT "E"."ID" AS "Event Id", e.Tag AS "select" FROM @events AS e
  keys: [[Event Id]]
an-alias-shadows-a-column:
  sql: SELECT n AS id FROM @events WHERE id = 3
  keys: [[]]
group-by-prefers-the-column:
  sql: SELECT n % 2 AS n FROM @events GROUP BY n
  keys: []
distinct-on-prefers-the-alias:
  sql: SELECT DISTINCT ON (n) n % 2 AS n FROM @events
  keys: [[n]]
qualify-prefers-the-column:
  sql: SELECT k, row_number() OVER (PARTITION BY k ORDER BY id) AS n FROM @events QUALIFY n = 1
  keys: [[k, n]]
a-later-item-reads-an-earlier-alias:
  sql: SELECT id + 1 AS a, a + 1 AS b FROM @events
  keys: [[a], [b]]
an-alias-shadows-an-outer-column:
  sql: SELECT id, (SELECT max(x) FROM (SELECT t.k AS id, id + 0 AS x FROM @things t)) AS y FROM @events
  keys: [[id]]
order-by-a-qualified-column:
  sql: SELECT n AS id, tag FROM @events e ORDER BY e.id LIMIT 3
  volatile: {}
a-union-ordered-by-a-repeated-name:
  sql: SELECT n, id AS n FROM @events UNION ALL SELECT 1, 1 ORDER BY 1 LIMIT 3
  volatile: {n_1: Run}
a-cte-shadows-a-cte:
  sql: WITH a AS (SELECT id FROM @events) SELECT * FROM (WITH a AS (SELECT id % 2 AS id FROM a) FROM a)
  keys: []
a-repeated-output-name:
  sql: SELECT n, id AS n FROM @events
  keys: [[n_1]]
a-repeated-name-in-a-subquery:
  sql: SELECT n_1 FROM (SELECT n, id AS n FROM @events)
  keys: [[n_1]]
a-repeated-name-that-takes-a-later-one:
  sql: SELECT n_1 AS x FROM (SELECT n, n, id AS n_1 FROM @events)
  keys: []
a-table-as-a-struct:
  sql: SELECT t AS whole FROM (SELECT k FROM @events) t WHERE t IS NOT NULL
  lineage: {whole: [events.k]}
struct-fields:
  sql: SELECT s.id, s.inner.n FROM (SELECT {'id':n, 'inner':{'n':k}} AS s, id FROM @events)
  keys: []
a-struct-spread:
  sql: SELECT s.* FROM (SELECT {'id':n} AS s, id FROM @events)
  gap: struct
unnest-of-a-struct:
  sql: SELECT id, unnest({'a':n, 'b':k}) FROM @events
  gap: struct
unnest-of-a-struct-in-a-subquery:
  sql: SELECT x, y FROM (SELECT unnest({'a':n, 'b':k}), id FROM @events) AS t(x, y, z)
  gap: struct
a-lambda-hides-a-column:
  sql: "SELECT list_transform([n], lambda id: id + 1)[1] AS a, list_filter([k], id -> id > 1) AS b FROM @events"
  lineage: {a: [events.n], b: [events.k]}
a-comprehension:
  sql: SELECT [id * 2 FOR id IN [n, k] IF id > 1] AS a FROM @events
  lineage: {a: [events.k, events.n]}
a-comprehension-over-its-namesake:
  sql: SELECT [n FOR n IN [n]] AS a FROM @events
  lineage: {a: [events.n]}
method-calls:
  sql: SELECT e.tag.upper().trim() AS t, n.sum() AS s FROM @events e GROUP BY ALL
  keys: [[t]]
prefix-aliases:
  sql: "SELECT event: id, twice: n * 2 FROM e: @events"
  keys: [[event]]
star-with-exclude-replace-and-rename:
  sql: SELECT * EXCLUDE (ts, d) REPLACE (id % 2 AS id) RENAME (k AS j) FROM @events
  keys: []
from-first:
  sql: FROM @events e JOIN @things t USING (k) SELECT e.id
  keys: [[id]]
from-alone:
  sql: FROM @things
  keys: [[k]]
pipes:
  sql: FROM @events |> WHERE n > 1 |> AGGREGATE sum(n) AS total GROUP BY k
  keys: [[k]]
  runs: false
comments:
  sql: "SELECT id /* , smelt.nothing */ FROM @events -- JOIN smelt.nothing\n WHERE tag <> 'smelt.x';"
  keys: [[id]]
  runs: false
natural-join:
  sql: SELECT id FROM (SELECT id, k FROM @events) NATURAL JOIN (SELECT k, flag FROM @things)
  keys: [[id]]
bracketed-joins:
  sql: SELECT e.id FROM @events e LEFT JOIN (@things t JOIN @labels l USING (tag)) ON t.k = e.k
  keys: [[id]]
a-comma-before-an-outer-join:
  sql: SELECT l.tag, t.k FROM @labels l, @events e RIGHT JOIN @things t ON e.id = t.k + 12
  not_null: [tag, k]
intersect-binds-tighter:
  sql: SELECT id FROM @events UNION ALL SELECT id FROM @arrivals INTERSECT SELECT k FROM @things
  keys: []
a-limit-on-a-union:
  sql: SELECT id FROM @events UNION ALL SELECT id FROM @arrivals ORDER BY id LIMIT 1
  keys: [[]]
columns:
  sql: SELECT max(COLUMNS(*)) FROM @things
  gap: COLUMNS
pivot:
  sql: PIVOT @events ON tag IN ('a', 'A') USING sum(n) GROUP BY k
  gap: PIVOT
pivot-on-the-data:
  sql: PIVOT @events ON tag USING sum(n) GROUP BY k
  gap: PIVOT
unpivot:
  sql: SELECT id, v FROM @events UNPIVOT (v FOR name IN (k, n))
  gap: PIVOT
  keys: []
positional-join:
  sql: SELECT e.id FROM @things t POSITIONAL JOIN @events e
  gap: POSITIONAL
a-recursive-cte:
  sql: WITH RECURSIVE r AS (SELECT k, 0 AS depth FROM @things UNION ALL SELECT k, depth + 1 FROM r WHERE depth < 2) FROM r
  keys: []
  additive: []
an-unknown-function:
  sql: SELECT id, geo_hash(n) AS h FROM @events
  gap: geo_hash
  keys: [[id]]
  runs: false
a-file:
  sql: FROM read_csv('elsewhere.csv')
  gap: file
order-by-a-bracketed-alias:
  sql: SELECT n AS id, tag FROM @events ORDER BY (id) LIMIT 3
  volatile: {tag: Run}
the-last-of-two-aliases-counts:
  sql: SELECT DISTINCT ON (x) id AS x, n AS x FROM @events
  volatile: {x: Run}
a-table-of-one-column-as-a-struct:
  sql: SELECT a::TEXT AS t FROM @events LEFT JOIN (SELECT id FROM @arrivals WHERE n > 2) a USING (id)
  lax_keys: []
a-column-called-current-date:
  sql: SELECT current_date AS t FROM (SELECT n AS current_date FROM @events)
  gap: current_date
a-function-with-its-schema:
  sql: SELECT main.abs(n) AS a FROM @events
  gap: smelt cannot follow
a-json-arrow-is-no-lambda:
  sql: SELECT upper(doc -> 'a') AS x FROM (SELECT json_object('a', n) AS doc FROM @events)
  lineage: {x: [events.n]}
a-sequence:
  sql: SELECT nextval('ids') AS id
  gap: sequence
