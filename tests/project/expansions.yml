# Each case calls `define`d functions in `call`. Either DuckDB gives the same column names and rows
# for `means`, which is written by hand, or there is an `error`: its code, its place, and words.
# `f.` is short for `smelt.functions.`, and `trips` and `docks` after `@` are the two seeds.
arguments keep their precedence:
  define: ["double(x) AS (x * 2)", "minus(a, b) AS (a-b)"]
  call: SELECT 10 - f.minus(minutes, -1) AS a, f.double(minutes + 1) AS b FROM @trips
  means: SELECT 9 - minutes AS a, minutes * 2 + 2 AS b FROM @trips
defaults, names and letter case:
  define: ["fare(mins: Expr<Numeric>, Rate: Expr<Numeric> = 0.5) -> Expr<Double> AS (MINS * rate)"]
  call: SELECT f.fare(minutes) a, f.FARE(rate => 2, mins => minutes) b, f.fare(1, RATE := 3) c FROM @trips
  means: SELECT minutes * 0.5 a, minutes * 2 b, 3 c FROM @trips
an unaliased call takes the function's name:
  define: ["double(x) AS (x * 2)"]
  call: SELECT DISTINCT f.double(minutes), id FROM @trips
  means: SELECT minutes * 2 AS double, id FROM @trips
arguments are not substituted twice:
  define: ["swap(id, minutes) AS (id - minutes)"]
  call: SELECT f.swap(minutes, id) AS d FROM @trips
  means: SELECT minutes - id AS d FROM @trips
a function nests in itself as an argument, and in others:
  define: ["inc(x) AS (x + 1)", "twice(x, by = f.inc(0)) AS (f.inc(f.inc(x)) * by)"]
  call: SELECT f.twice(f.twice(id), 2) AS n FROM @trips
  means: SELECT (id + 4) * 2 AS n FROM @trips
strings, comments, keys and fields are not parameters:
  define: ["tag(x) AS ({x: x, y: 'x ) smelt.f('}.x /* x ) */ -- x\n)"]
  call: "SELECT f.tag(id -- )\n) AS n FROM @trips"
  means: SELECT id AS n FROM @trips
a lambda's parameter captures nothing:
  define: ["plus(n) AS (list_transform([1], id -> id + n) || [id * n FOR id IN [2]] || list_apply([3], lambda id: n - id))"]
  call: SELECT f.plus(id) AS l FROM @trips
  means: SELECT [1 + id, 2 * id, id - 3] AS l FROM @trips
a lambda's parameter hides the function's:
  define: ["bump(x) AS (list_transform([x], x -> x + 1))"]
  call: SELECT f.bump(minutes) AS l FROM @trips
  means: SELECT [minutes + 1] AS l FROM @trips
a parameter is read within a lambda:
  define: ["pick(s) AS (list_transform([1], n -> n + s.a))"]
  call: "SELECT f.pick({a: id}) AS l FROM @trips"
  means: SELECT [1 + id] AS l FROM @trips
a JSON arrow is no lambda:
  define: ["kind(payload) AS (coalesce(payload -> 'kind', payload -> 'x' || payload))", "all(x) AS (list_transform([x], x -> 'a' || x))"]
  call: SELECT f.kind(json_object('kind', id)) AS k, f.all('b') AS l FROM @trips
  means: SELECT id::JSON AS k, ['ab'] AS l FROM @trips
a subquery does not capture a bare column:
  define: ["city(id) AS (SELECT city FROM @docks WHERE dock = id)"]
  call: SELECT id, f.city(dock) FROM @trips
  means: SELECT id, city FROM @trips LEFT JOIN @docks USING (dock)
a subquery's alias does not capture a qualified column:
  define: ["city(id) AS (SELECT t.city FROM @docks t WHERE t.dock = id)", "city2(id) AS (SELECT city FROM @docks WHERE docks.dock = id)"]
  call: SELECT (SELECT f.city(t.dock)) AS a, (SELECT f.city2(docks.dock) FROM @trips docks WHERE id = t.id) AS b FROM @trips t
  means: SELECT city AS a, city AS b FROM @trips LEFT JOIN @docks USING (dock)
a lookup in a table argument reads the caller's column:
  define: ["city(t, id) AS (SELECT city FROM t WHERE dock = id)", "at(t, d) AS (SELECT id AS other FROM t WHERE dock = d)"]
  call: SELECT id, f.city(@docks, dock), other FROM @trips, LATERAL f.at(@trips, dock)
  means: SELECT a.id, city, b.id AS other FROM @trips a JOIN @trips b USING (dock) LEFT JOIN @docks USING (dock)
a caller's column stays the caller's through another function:
  define: ["at(t, d) AS (SELECT * FROM t WHERE dock = d)", "city(id) AS (upper((SELECT city FROM f.at(@docks, id))))", "same(d) AS (f.at(@docks, d))"]
  call: SELECT a, same.city FROM (SELECT dock, f.city(dock) AS a FROM @trips WHERE id < 4), LATERAL f.same(dock)
  means: SELECT upper(city) AS a, city FROM @trips JOIN @docks USING (dock)
a table function may fill a CTE or an IN:
  define: ["keys(t, key) -> TableExpr AS (SELECT key FROM t)"]
  call: WITH used AS (f.keys(@trips, dock)) SELECT dock FROM used WHERE dock IN (f.keys(@docks, dock))
  means: SELECT dock FROM @trips SEMI JOIN @docks USING (dock)
a joined table function reads its own table's column:
  define: ["counts(t, key) AS (SELECT key, COUNT(*) AS n FROM t GROUP BY key)", "without(t, u, key) AS (SELECT * EXCLUDE (key) FROM t JOIN u USING (key))"]
  call: SELECT w.* FROM @docks JOIN f.counts(@trips, dock) USING (dock) JOIN f.without(f.counts(@trips, dock), @docks, dock) w USING (city)
  means: SELECT COUNT(*) AS n, city FROM @trips JOIN @docks USING (dock) GROUP BY city
NULL and a date in quotes fit their types:
  define: ["first(a: Expr<Text>, b: Expr<Boolean>, l: Expr<List<Text>>, d: Expr<Date>) -> Expr<Text> AS (CASE WHEN b THEN l[1] ELSE coalesce(a, d) END)"]
  call: SELECT f.first(NULL, NULL, ['a'], '2026-01-01')
  means: SELECT '2026-01-01' AS first
a lateral call reads the caller's column:
  define: ["at_dock(d) -> TableExpr AS (SELECT id FROM @trips WHERE dock = d)"]
  call: SELECT city, id FROM @docks, LATERAL f.at_dock(dock)
  means: SELECT city, id FROM @docks JOIN @trips USING (dock)
a call in a correlated subquery reads the caller's column:
  define: ["at_dock(d) -> TableExpr AS (SELECT id FROM @trips WHERE dock = d)"]
  call: SELECT city FROM @docks WHERE EXISTS (SELECT 1 FROM f.at_dock(dock))
  means: SELECT city FROM @docks SEMI JOIN @trips USING (dock)
a CTE does not capture a table argument:
  define: ["long(t: TableExpr) AS (WITH recent AS (SELECT 5 AS least) SELECT t.* FROM t, recent WHERE t.minutes > recent.least)"]
  call: WITH recent AS (FROM @trips) SELECT long.id FROM f.long(recent)
  means: SELECT id FROM @trips WHERE minutes > 5
a CTE may have the name of the table that it reads:
  define: ["long(t) AS (WITH t AS (SELECT * FROM t WHERE minutes > 5) SELECT x.id FROM t AS x)"]
  call: SELECT * FROM f.long(@trips) AS l
  means: SELECT id FROM @trips WHERE minutes > 5
table functions chain, and take subqueries:
  define: ["long(t) AS (SELECT * FROM t WHERE minutes > 5)", "ids(t) AS (SELECT id FROM f.long(t))"]
  call: SELECT * FROM f.ids(f.long((SELECT * FROM @trips WHERE id > 1))) JOIN f.ids(@trips) b USING (id)
  means: SELECT id FROM @trips WHERE minutes > 5 AND id > 1
a model may be one call:
  define: ["long(t) -> TableExpr AS (SELECT id FROM t WHERE minutes > 5)"]
  call: f.long(@trips)
  means: SELECT id FROM @trips WHERE minutes > 5
PASSING gives fragments that read the table:
  define: ["roll(t: TableExpr, key: Expr<Any>, metrics: SelectItems<Agg> = (), keep: Expr<Boolean> = TRUE) AS (SELECT key, metrics, COUNT(*) AS n FROM t WHERE keep GROUP BY key)", "outer(t) AS (FROM f.roll(t, dock) PASSING keep AS (id > 1))"]
  call: |
    SELECT * FROM f.roll(@trips, dock) PASSING metrics AS (SUM(minutes) AS m, MAX(id) AS i)
    PASSING keep AS (t.id = 1 OR id = 2) r JOIN f.outer(@trips) o USING (dock)
  means: |
    SELECT * FROM (SELECT dock, SUM(minutes) m, MAX(id) i, COUNT(*) n FROM @trips WHERE id < 3 GROUP BY 1)
    JOIN (SELECT dock, COUNT(*) n FROM @trips WHERE id > 1 GROUP BY 1) USING (dock)
a number is never a position:
  define: ["by(t, key) AS (SELECT MIN(id) AS least, key FROM t GROUP BY key)"]
  call: SELECT * FROM f.by(@trips, 1)
  means: SELECT MIN(id) AS least, 1 AS key FROM @trips
aggregates and windows are arguments and results:
  define: ["share(m: AggExpr<Numeric>, k) -> WindowExpr<Numeric> AS (m OVER (PARTITION BY k))", "total(x) -> AggExpr<Numeric> AS (SUM(x))", "next(w: WindowExpr<Integer>) AS (w + 1)"]
  call: SELECT f.share(SUM(minutes), dock) a, f.total(id) OVER () b, f.next(ROW_NUMBER() OVER (ORDER BY id)) c FROM @trips
  means: SELECT SUM(minutes) OVER (PARTITION BY dock) a, SUM(id) OVER () b, id + 1 c FROM @trips
intervals take literals and columns:
  define: ["later(d: Expr<Date>, n) AS (CAST(d AS DATE) + INTERVAL n DAY)"]
  call: SELECT f.later('2026-01-01', id) a, f.later(DATE '2026-01-01', 2) b FROM @trips
  means: SELECT DATE '2026-01-01' + to_days(id::INT) a, TIMESTAMP '2026-01-03' b FROM @trips
a struct spreads:
  define: ["split(m) AS ({hours: m // 60, 'the rest': m % 60})", "same(s) AS (coalesce(s, s))", "packed(m) AS (struct_pack(p := m))"]
  call: "SELECT f.split(minutes).*, f.split(id).hours AS h, f.same({a: id, b: 2}).*, f.packed(id).* FROM @trips"
  means: SELECT minutes // 60 AS hours, minutes % 60 AS "the rest", 0 AS h, id AS a, 2 AS b, id AS p FROM @trips
FROM is not always a clause:
  define: ["day() AS (DATE '2026-03-04')"]
  call: SELECT EXTRACT(month FROM f.day()) AS m, NULL IS DISTINCT FROM f.day() AS d
  means: SELECT 3 AS m, TRUE AS d
variables are text:
  define: ["setting(name) AS (smelt.config.var(name))"]
  call: SELECT smelt.config.var('city'), f.setting('least')::INT + 1 AS n
  means: SELECT 'St John''s' AS city, 8 AS n

recursion:
  define: ["a(x) AS (f.b(x))", "b(x) AS (1 + f.a(x))"]
  call: SELECT f.a(1)
  error: [FunctionCallCycle, "functions/f.sql:2 (called at models/m.sql:1)", "functions.a → functions.b → functions.a"]
recursion through a default:
  define: ["a(x = f.a()) AS (x)"]
  call: SELECT f.a()
  error: [FunctionCallCycle, "functions/f.sql:1 (called at models/m.sql:1)", itself]
an unknown function:
  define: ["fare(x) AS (x)"]
  call: "SELECT 1,\nsmelt.pricing.fare(1)"
  error: [UnknownSmeltFn, "models/m.sql:2", 'did you mean "functions.fare"']
a missing argument:
  define: ["fare(x, y) AS (x + y)"]
  call: SELECT f.fare(1)
  error: [MissingArgument, "models/m.sql:1", "fare(x, y) at functions/f.sql:1"]
too many arguments:
  define: ["fare(x) AS (x)"]
  call: "SELECT f.fare(1,\n2)"
  error: [InvalidArgument, "models/m.sql:2", takes 1]
a mistyped name:
  define: ["fare(rate) AS (rate)"]
  call: SELECT f.fare(rat => 1)
  error: [InvalidArgument, "models/m.sql:1", 'did you mean "rate"']
an argument twice:
  define: ["fare(rate) AS (rate)"]
  call: SELECT f.fare(1) PASSING rate AS (2)
  error: [InvalidArgument, "models/m.sql:1", twice]
an argument of the wrong type:
  define: ["fare(x: Expr<Numeric>) AS (x * 2)"]
  call: "SELECT f.fare(dock),\nf.fare(city) FROM @docks"
  error: [ArgTypeMismatch, "models/m.sql:2", "must be Expr<Numeric>, and is VARCHAR; cast it, or edit functions/f.sql:1"]
a wrong type that DuckDB would accept:
  define: ["same(x: Expr<Integer>) AS (x)", "outer(y) AS (f.same(SUM(y) / 2))"]
  call: SELECT dock, f.outer(id) FROM @trips GROUP BY dock
  error: [ArgTypeMismatch, "functions/f.sql:2 (called at models/m.sql:1)", is DOUBLE]
a table without a declared column:
  define: ["long(t: TableExpr<{id: Integer, minutes: Numeric, ..r}>) AS (SELECT * FROM t)"]
  call: "SELECT * FROM f.long(@trips),\nf.long(@docks) b"
  error: [ArgTypeMismatch, "models/m.sql:2", "minutes: Numeric"]
a value for a table:
  define: ["long(t) AS (SELECT * FROM t)"]
  call: SELECT * FROM f.long(1 + 1)
  error: [ArgTypeMismatch, "models/m.sql:1", must be a table]
a table for a value:
  define: ["same(x: Expr<Any>) AS (x)"]
  call: SELECT f.same(@trips)
  error: [ArgTypeMismatch, "models/m.sql:1", not a table]
a result of the wrong type:
  define: ["name(x) -> Expr<Boolean> AS (\nx || '!')"]
  call: SELECT f.name(city) FROM @docks
  error: [ReturnTypeMismatch, "functions/f.sql:2 (called at models/m.sql:1)", is VARCHAR]
a value in FROM:
  define: ["one() AS (1)"]
  call: SELECT * FROM f.one()
  error: [ReturnTypeMismatch, "models/m.sql:1", gives a value]
a body does not see its caller's columns:
  define: ["fare(mins) AS (\nminutes * 2)"]
  call: SELECT f.fare(id) FROM @trips
  error: [UnknownIdentifier, "functions/f.sql:2 (called at models/m.sql:1)", 'did you mean "mins"']
a body does not see its caller's CTEs:
  define: ["count() AS (SELECT COUNT(*) FROM recent)"]
  call: WITH recent AS (FROM @trips) SELECT f.count()
  error: [UndefinedModelRef, "functions/f.sql:1 (called at models/m.sql:1)", recent]
a column alias does not capture an argument:
  define: ["top(t, k) AS (SELECT id, -id AS minutes FROM t ORDER BY k LIMIT 1)"]
  call: SELECT * FROM f.top(@trips, minutes)
  error: [NameCaptured, "models/m.sql:1", minutes]
a subquery does not capture an aggregate:
  define: ["city(id) AS (SELECT city FROM @docks WHERE dock = id)"]
  call: SELECT f.city(COUNT(*)) FROM @trips
  error: [ArgTypeMismatch, "models/m.sql:1", aggregate]
DuckDB's error leads into the body:
  define: ["long(t) AS (\nSELECT id\nFROM t\nWHERE minuets > 5)"]
  call: "SELECT *\nFROM f.long(\n@trips)"
  error: [UndeclaredColumn, "functions/f.sql:4 (called at models/m.sql:2)", minutes]
lines after a call are still the model's:
  define: ["long(t) AS (\nSELECT id\nFROM t)"]
  call: "SELECT *\nFROM f.long(@trips)\nWHERE nothing > 1"
  error: [UndeclaredColumn, "models/m.sql:3", nothing]
a body that is not SQL:
  define: ["bad(x) AS (x +\n2 WHEN 3)"]
  call: SELECT f.bad(1)
  error: [SqlSyntaxError, "functions/f.sql:2 (called at models/m.sql:1)", cannot read]
an unclosed call:
  define: ["one() AS (1)"]
  call: SELECT f.one(
  error: [SqlSyntaxError, "models/m.sql:1", never closed]
an undeclared variable:
  call: SELECT smelt.config.var('cty')
  error: [ConfigVarNotFound, "models/m.sql:1", 'did you mean "city"']
