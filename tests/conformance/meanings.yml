# Each must give DuckDB's rows on every engine, or be refused on those named beside it.
# An expression is evaluated for every row of `t`, and an aggregate for each `g` and for no rows.

expressions:
  arithmetic:
    [i / j, m / 3, m / j, f / 0, i / 0, "i / NULLIF(j, 0)", i // 2, -i // 2, i % 3, m % 0.4, i * m - f,
     i & j, i | 5, "xor(i, j)", abs(m), sign(f), floor(i), floor(m), ceil(f), 1e3 * i, "pow(i, 2)",
     sqrt(abs(i)), ln(abs(i) + 1), log10(abs(i) + 1), exp(j), isfinite(f / 0), isnan(f / 0)]
  rounding:
    [round(f), round(m), round(i), "round(f, 1)", "round(m, 1)", "round(f, 0)", "round(i / 3, 2)", f::INT,
     m::INT, m::BIGINT, "f::DECIMAL(9,0)", "f::DECIMAL(9,1)", "m::DECIMAL(9,1)", b::INT, i::BOOLEAN, i::FLOAT]
  nulls:
    ["least(i, j)", "greatest(i, j, 0)", "least(s, 'b')", "greatest(d, '2026-01-01')", "coalesce(i, m)",
     "coalesce(d, '2000-01-01')", "nullif(i, j)", "ifnull(s, '')", "concat(s, i, '!')", s || i,
     "concat_ws('-', s, d)", i IS NOT DISTINCT FROM j, i IS DISTINCT FROM j,
     f / 0 IS NOT DISTINCT FROM f / 0, f / 0 IS NOT DISTINCT FROM f, "i NOT IN (1, NULL)", b IS TRUE,
     b IS NOT FALSE, i IS TRUE, NOT i, "if(i, 'y', 'n')", "CASE j WHEN 2 THEN 'two' WHEN NULL THEN 'none' END",
     "CASE WHEN b THEN 1 WHEN i > 0 THEN 2.5 END", "NULL", NULL + 1, "i IN ('1', '7')"]
  text:
    [s < 'a', s BETWEEN 'A' AND 'b', s LIKE 'a\%', s NOT LIKE '_', s ILIKE 'A%', lower(s), upper(s), length(s),
     trim(s), "ltrim(s, 'a')", "replace(s, 'a', 'x')", "replace(s, '', 'x')", "substr(s, 2)", "substr(s, 1, 2)",
     "left(s, 2)", "right(s, 2)", "lpad(s, 3, '*')", "strpos(s, 'b')", "contains(s, 'b')", reverse(s),
     "starts_with(s, 'a')", "ends_with(s, 'b')", "split_part(s, 'b', 2)", md5(s), "'it''s \\ 100%'",
     i::VARCHAR, m::VARCHAR, d::VARCHAR, ts::VARCHAR, tz::VARCHAR, b::VARCHAR]
  dates:
    [d + 1, d - j, d - DATE '2026-01-01', d + INTERVAL 1 MONTH, d - INTERVAL '90 minutes',
     ts + INTERVAL '1 day 2 hours', ts - INTERVAL 1 WEEK, d + INTERVAL (j) DAY, d + j * INTERVAL 1 HOUR,
     "date_trunc('week', d)", "date_trunc('week', ts::DATE)", "date_trunc('quarter', ts)",
     "date_trunc('hour', tz)", tz::DATE, ts::DATE, d::TIMESTAMP, d = ts, ts < tz, d >= '2026-01-01',
     "ts < '2026-01-04T12:00'", "tz > TIMESTAMPTZ '2026-01-04 12:00:00+02'", last_day(d), "make_date(2026, 1, abs(j) + 1)",
     "strftime(ts, '%Y-%m')", "strftime(d, '%Y-%m-%d')", "d + to_days(j)", "date_add(d, INTERVAL 2 DAY)",
     epoch(ts - d::TIMESTAMP), "('2026-01-01 01:00:00+0' || abs(j))::TIMESTAMP"]
  date parts:
    [year(d), quarter(d), month(ts), week(d), day(d), dayofweek(d), isodow(d), dayofyear(d), hour(tz),
     extract(dow FROM ts), extract(minute FROM ts), extract(second FROM ts), "date_part('hour', d)", epoch(ts),
     epoch_us(ts), epoch_us(tz), epoch_us(d), "date_diff('day', ts, DATE '2026-01-01')",
     "date_diff('hour', d, ts)", "date_diff('month', d, DATE '2026-03-01')", "date_diff('year', d, DATE '2027-01-01')",
     "time_bucket(INTERVAL 5 HOUR, ts)", "time_bucket(INTERVAL 1 WEEK, d)", date(ts),
     "time_bucket(to_microseconds(604800000000), ts, make_timestamp(-259200000000))"]
  windows:
    ["row_number() OVER (ORDER BY s, id)", "rank() OVER (ORDER BY i DESC)", "ntile(2) OVER (ORDER BY id)",
     "dense_rank() OVER (ORDER BY i NULLS FIRST)", "lag(i, 1, 0) OVER (PARTITION BY g ORDER BY id)",
     "lead(s) OVER (ORDER BY id ROWS 1 PRECEDING)", "last_value(i) OVER (ORDER BY id)", "avg(m) OVER (PARTITION BY g)",
     "sum(i) OVER (ORDER BY d RANGE INTERVAL 3 DAYS PRECEDING)", "min(s) OVER ()",
     "count(*) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)"]

aggregates:
  simple:
    [count(*), count(i), count(DISTINCT j), count_if(b), sum(i) / count(*), sum(i) // 2, sum(m), sum(f), sum(b),
     sum(DISTINCT j), avg(i), avg(m), min(s), max(s), max(b), min(d), bool_and(b), bit_and(i), bit_or(i), bit_xor(i),
     max(d) - min(d), sum(i) FILTER (b), "count(*) FILTER (WHERE s < 'a')"]
  ordered:
    ["max_by(i, id)", "min_by(s, id)", "arg_max(id, s)", "max_by(id, i) FILTER (b)", "first(i ORDER BY id DESC)",
     median(i), median(f), stddev(i), var_pop(m), "regr_sxx(i, i)", "string_agg(s, ',' ORDER BY s DESC)",
     "list(i ORDER BY id)", "last(s ORDER BY id)"]

queries:
  - SELECT g, i % 2 AS odd, 'all' AS label, count(*), sum(count(*)) OVER () FROM t GROUP BY ALL
  - SELECT i + 1 AS a, a * 2 AS twice, twice + i AS i FROM t WHERE a > 0
  - SELECT g AS k, sum(i) AS i, i + 1 AS j2 FROM t GROUP BY k, t.i HAVING sum(i) > 0
  - SELECT g, sum(i) AS i FROM t GROUP BY g HAVING i < 3 ORDER BY i DESC LIMIT 1
  - SELECT * EXCLUDE (ts, tz) REPLACE (i * 2 AS i) RENAME (j AS k) FROM t
  - SELECT * FROM (SELECT id, i FROM t) a FULL JOIN (SELECT j AS i, g FROM t) b USING (i)
  - SELECT * FROM (SELECT i, g FROM t) NATURAL LEFT JOIN (SELECT g, max(id) AS top FROM t GROUP BY 1)
  - SELECT a.id, b.id FROM t a FULL JOIN t b ON a.i IS NOT DISTINCT FROM b.j
  - SELECT id FROM t a ANTI JOIN t b ON a.i = b.j SEMI JOIN t c ON c.id = a.id + 1
  - SELECT DISTINCT g FROM t QUALIFY row_number() OVER (ORDER BY s DESC, id) <= 3 ORDER BY g LIMIT 1
  - SELECT id, rank() OVER w AS r FROM t WINDOW w AS (PARTITION BY g ORDER BY i DESC) QUALIFY r = 1
  - SELECT DISTINCT ON (g) g, id FROM t ORDER BY s DESC, id
  - SELECT i AS t FROM t ORDER BY t.j DESC, id LIMIT 2
  - SELECT DISTINCT g FROM t ORDER BY id
  - SELECT s FROM t ORDER BY ALL DESC LIMIT 2 OFFSET 1
  - SELECT NULL AS a, 1 AS b UNION ALL SELECT NULL, 2.5 UNION ALL SELECT d, i FROM t
  - SELECT i, s FROM t UNION ALL BY NAME SELECT 'x' AS s, TRUE AS b ORDER BY s LIMIT 4
  - FROM (SELECT j FROM t) EXCEPT ALL (WITH one(j) AS (SELECT 2) FROM one)
  - SELECT g, b, count(*) FROM t GROUP BY ROLLUP (g, b)
  - SELECT id, (SELECT max(j) FROM t WHERE g = o.g), EXISTS (FROM t x WHERE x.j = o.i) FROM t AS o
  - SELECT id FROM t WHERE i NOT IN (SELECT j FROM t WHERE j > 0)
  - SELECT o.id, more FROM t o, (SELECT o.i + 1 AS more)
  - SELECT * FROM (VALUES (1, NULL), (NULL, DATE '2026-02-01')) v(n)
  - SELECT "ID" AS "Mixed Case", 1 AS "a name that is longer than the sixty-three bytes which PostgreSQL keeps 1",
    2 AS "a name that is longer than the sixty-three bytes which PostgreSQL keeps 2" FROM t

refused:
  SELECT median(m) FROM t: [postgres, trino]
  SELECT f::VARCHAR FROM t: [postgres, trino]
  SELECT TRY_CAST(s AS INT) FROM t: [postgres, trino]
  SELECT hash(i) FROM t: [postgres, trino]
  SELECT regexp_matches(s, 'a') FROM t: [postgres, trino]
  SELECT a.id FROM t a ASOF JOIN t b ON a.id > b.id: [postgres, trino]
  SELECT COLUMNS('i.*') FROM t: [postgres, trino]
  SELECT last_value(i IGNORE NULLS) OVER (ORDER BY id) FROM t: [postgres]
  SELECT count(DISTINCT j) OVER (PARTITION BY g) FROM t: [postgres, trino]
  SELECT sum(i) FILTER (b) OVER () FROM t: [trino]
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20) FROM n: [trino]
