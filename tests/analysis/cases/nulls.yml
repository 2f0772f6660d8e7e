the-optional-side:
  sql: SELECT e.id, t.k, 1 AS one, t.two FROM @events e LEFT JOIN (SELECT k, 2 AS two FROM @things) t USING (k)
  not_null: [id, one]
a-filter-makes-a-left-join-inner:
  sql: SELECT e.k, t.k AS other, t.tag FROM @events e LEFT JOIN @things t USING (k) WHERE t.n > 0
  not_null: [k, other]
least-of-nullable-columns:
  sql: SELECT least(k, k + 1) AS a, greatest(k, n) AS b, ifnull(k, k) AS c FROM @events
  not_null: [b]
division:
  sql: SELECT n // 2 AS a, n // nullif(n - 1, 0) AS b FROM @events
  not_null: [a]
aggregates-of-no-rows:
  sql: SELECT count(*) AS a, sum(n) AS b, max(id) AS c FROM @events WHERE n > 9
  not_null: [a]
aggregates-of-a-group:
  sql: SELECT d, sum(n) AS a, sum(k) AS b, sum(n) FILTER (n > 2) AS c, stddev(n) AS s FROM @events GROUP BY d
  not_null: [d, a]
an-empty-frame:
  sql: SELECT sum(n) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) AS a, lag(n) OVER (ORDER BY id) AS b FROM @events
  not_null: []
try-swallows-errors:
  sql: SELECT TRY_CAST(tag AS INT) AS a, TRY(tag::INT) AS b FROM @labels
  not_null: []
a-json-null:
  sql: SELECT CAST('null'::JSON AS INT) AS a, json_extract('{}', '$.x') AS b FROM @labels
  not_null: []
indexing-past-the-end:
  sql: SELECT [n][2] AS a, {'x':k}.x AS b, string_split(tag, ',')[3] AS c FROM @events
  not_null: []
not-in-an-empty-subquery-passes-null:
  sql: SELECT k FROM @events WHERE k NOT IN (SELECT k FROM @things WHERE FALSE)
  not_null: []
not-any-of-an-empty-list-passes-null:
  sql: SELECT k FROM @events WHERE k > ALL ([]::INT[])
  not_null: []
is-not-false-passes-null:
  sql: SELECT flag FROM @things WHERE flag IS NOT FALSE
  not_null: []
not-between-passes-a-null-bound:
  sql: SELECT k FROM @events WHERE n NOT BETWEEN k AND 2
  not_null: []
not-in-an-empty-list-passes-null:
  sql: SELECT k FROM @events WHERE k NOT IN []
  not_null: []
