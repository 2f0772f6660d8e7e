an-inner-join:
  sql: SELECT e.id FROM @events e JOIN @things t USING (k)
  additive: [events, things]
  deciding: [events, things]
a-lookup:
  sql: SELECT e.id, t.tag FROM @events e LEFT JOIN @things t USING (k)
  additive: [events]
  deciding: [events]
a-lookup-that-is-filtered-on:
  sql: SELECT e.id FROM @events e LEFT JOIN @things t USING (k) WHERE t.k IS NULL
  deciding: [events, things]
a-self-join:
  sql: SELECT a.id FROM @events a JOIN @events b USING (k)
  additive: []
a-union-with-another-input:
  sql: SELECT id FROM @events UNION ALL SELECT k FROM @things
  additive: []
a-series-as-long-as-a-looked-up-value:
  up: SELECT e.id, t.n FROM @events e LEFT JOIN @things t USING (k)
  sql: SELECT g FROM generate_series(1, (SELECT sum(n)::BIGINT FROM @up)) AS s(g)
  deciding: [events, things]
lineage-through-ctes:
  sql: WITH a AS (SELECT id, n * 2 AS x, k FROM @events) SELECT x + t.n AS y FROM a JOIN @things t USING (k)
  lineage: {y: [events.n, things.n]}
lineage-of-a-union:
  sql: SELECT n FROM @events UNION SELECT k FROM @things
  lineage: {n: [events.n, things.k]}
lineage-of-a-window:
  sql: SELECT sum(n) OVER (PARTITION BY k ORDER BY d) AS s FROM @events
  lineage: {s: [events.d, events.k, events.n]}
lineage-of-a-series:
  sql: SELECT g FROM generate_series(1, (SELECT max(n)::BIGINT FROM @events)) AS s(g)
  lineage: {g: [events.n]}
the-largest-few-do-not-fold-as-a-maximum:
  sql: SELECT d, max(n, 2) AS top FROM @events GROUP BY d
  keys: [[d]]
