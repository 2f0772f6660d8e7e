# Each key is DuckDB SQL. Its value gives the same meaning in [PostgreSQL, Trino], or in both at
# once, with ~ for none. The first rule that fits is taken, and what fits no rule is refused.
#
# Operands go by their first letter:
#   x anything    o anything, to be compared    w anything, to be made text
#   n number      i integer    m decimal    f float    q integer or decimal
#   k a written number above zero
#   s text        p a written string        b boolean  d date    t date or timestamp    v interval
# `keys` is an ORDER BY list, and `type` is the engine's name for DuckDB's type of the result.
# After an aggregate, `over` is its FILTER and OVER, `only` its FILTER alone, `window` its OVER
# alone, and `also` its filter's condition with an AND in front.
# {a|b} makes a rule of each, with {} for the choice, or {a:x|b:y} with {} for x or y.

# Logic
NOT b: (NOT b)
NOT n: (n = 0)
x IS NULL: (x IS NULL)
b IS {TRUE|FALSE}: (b IS NOT DISTINCT FROM {})
n IS {TRUE|FALSE}: ((n <> 0) IS NOT DISTINCT FROM {})

# Arithmetic
n {+|-|*} n2: (n {} n2)
"-n": (- n)
n / k: (CAST(n AS type) / k)
n / NULLIF(n2, 0): (CAST(n AS type) / CAST(NULLIF(n2, 0) AS type))
n / n2:
  - CASE WHEN n2 = 0 THEN n * CAST('Infinity' AS type) ELSE CAST(n AS type) / n2 END
  - (CAST(n AS type) / CAST(n2 AS type))
i // i2: ["CAST(DIV(i, i2) AS type)", CAST((i - i % i2) / i2 AS type)]
q % q2: (q % q2)
n % n2: [~, (n % n2)]
i & i2: [(i & i2), "BITWISE_AND(i, i2)"]
i | i2: [(i | i2), "BITWISE_OR(i, i2)"]
xor(i, i2): ["(i # i2)", "BITWISE_XOR(i, i2)"]
abs(n): ABS(n)
sign(n): CAST(SIGN(n) AS type)
"{floor:FLOOR|ceil:CEIL}(n)": CAST({}(n) AS type)
round(i): i
round(m): ROUND(m)
round(f): [(TRUNC(2 * f) - TRUNC(f)), ROUND(f)]
round(i, {k|0}): i
round(m, {k|0}): CAST(ROUND(m, {}) AS type)
round(f, {k|0}):
  - ((TRUNC(2 * (f * 10 ^ {})) - TRUNC(f * 10 ^ {})) / 10 ^ {})
  - (ROUND(f * POWER(10, {})) / POWER(10, {}))
"{sqrt:SQRT|ln:LN|exp:EXP|sin:SIN|cos:COS|tan:TAN|atan:ATAN|log10:LOG10}(n)": "{}(CAST(n AS type))"
pow(n, n2): POWER(CAST(n AS type), CAST(n2 AS type))
pi(): PI()
random(): RANDOM()
isfinite(f): ["(ABS(f) < CAST('Infinity' AS FLOAT8))", IS_FINITE(f)]
isfinite(t): [ISFINITE(t), (t IS NOT NULL OR NULL)]
isfinite(n): (n = n)
isnan(f): ["(f = CAST('NaN' AS FLOAT8))", IS_NAN(f)]

# Text
w || w2: (w || w2)
s LIKE s2: [(s LIKE s2 ESCAPE ''), (s LIKE s2)]
s NOT LIKE s2: [(s NOT LIKE s2 ESCAPE ''), (s NOT LIKE s2)]
s ILIKE s2: [(s ILIKE s2 ESCAPE ''), (LOWER(s) LIKE LOWER(s2))]
s NOT ILIKE s2: [(s NOT ILIKE s2 ESCAPE ''), (LOWER(s) NOT LIKE LOWER(s2))]
s LIKE s2 ESCAPE '{\|!}': (s LIKE s2 ESCAPE '{}')
"{lower:LOWER|upper:UPPER|reverse:REVERSE}(s)": "{}(s)"
length(s): CAST(LENGTH(s) AS type)
"{trim:TRIM|ltrim:LTRIM|rtrim:RTRIM}(s)": "{}(s, ' ')"
"{trim:TRIM|ltrim:LTRIM|rtrim:RTRIM}(s, s2)": "{}(s, s2)"
replace(s, p, s2): ["REPLACE(s, p, s2)", "IF(p = '' AND s2 IS NOT NULL, s, REPLACE(s, p, s2))"]
substr(s, k): SUBSTR(s, k)
substr(s, k, k2): SUBSTR(s, k, k2)
left(s, k): SUBSTR(s, 1, k)
right(s, k): ["RIGHT(s, k)", "SUBSTR(s, GREATEST(LENGTH(s) - k + 1, 1))"]
"{lpad:LPAD|rpad:RPAD}(s, k, s2)": "{}(s, k, s2)"
strpos(s, s2): CAST(STRPOS(s, s2) AS type)
contains(s, s2): (STRPOS(s, s2) > 0)
starts_with(s, s2): STARTS_WITH(s, s2)
ends_with(s, s2): STARTS_WITH(REVERSE(s), REVERSE(s2))
split_part(s, p, k): ["SPLIT_PART(s, p, k)", "COALESCE(SPLIT_PART(s, p, k), SUBSTR(s, 1, 0))"]
md5(s): [MD5(s), LOWER(TO_HEX(MD5(TO_UTF8(s))))]

# Time. Sessions are in UTC.
current_date: CURRENT_DATE
"{current_timestamp|now()}": [CURRENT_TIMESTAMP, CURRENT_TIMESTAMP(6)]
date(t): CAST(t AS DATE)
d - d2: [CAST(d - d2 AS type), "DATE_DIFF('day', d2, d)"]
d + i: [(d + CAST(i AS INTEGER)), "DATE_ADD('day', i, d)"]
i + d: [(d + CAST(i AS INTEGER)), "DATE_ADD('day', i, d)"]
d - i: [(d - CAST(i AS INTEGER)), "DATE_ADD('day', - i, d)"]
t {+|-} v: (CAST(t AS type) {} v)
date_add(t, v): (CAST(t AS type) + v)
v + t: (CAST(t AS type) + v)
t - t2: [(t - t2), ~]
v {+|-} v2: (v {} v2)
"{v * i|i * v}": (v * i)
"-v": (- v)
to_days(i): (i * INTERVAL '1' DAY)
date_trunc('{year|quarter|month|week|day|hour|minute|second}', t): DATE_TRUNC('{}', CAST(t AS type))
"{extract(year FROM t)|year(t)|date_part('year', t)}": CAST(EXTRACT(YEAR FROM t) AS type)
"{extract(quarter FROM t)|quarter(t)|date_part('quarter', t)}": CAST(EXTRACT(QUARTER FROM t) AS type)
"{extract(month FROM t)|month(t)|date_part('month', t)}": CAST(EXTRACT(MONTH FROM t) AS type)
"{extract(week FROM t)|week(t)|date_part('week', t)}": CAST(EXTRACT(WEEK FROM t) AS type)
"{extract(day FROM t)|day(t)|dayofmonth(t)|date_part('day', t)}": CAST(EXTRACT(DAY FROM t) AS type)
"{extract(doy FROM t)|dayofyear(t)|date_part('doy', t)}": CAST(EXTRACT(DOY FROM t) AS type)
"{extract(dow FROM t)|dayofweek(t)|date_part('dow', t)}": (CAST(EXTRACT(DOW FROM t) AS type) % 7)
"{extract(isodow FROM t)|isodow(t)|date_part('isodow', t)}":
  [CAST(EXTRACT(ISODOW FROM t) AS type), DAY_OF_WEEK(t)]
"{extract(hour FROM t)|hour(t)|date_part('hour', t)}":
  CAST(EXTRACT(HOUR FROM CAST(t AS TIMESTAMP(6))) AS type)
"{extract(minute FROM t)|minute(t)|date_part('minute', t)}":
  CAST(EXTRACT(MINUTE FROM CAST(t AS TIMESTAMP(6))) AS type)
"{extract(second FROM t)|second(t)|date_part('second', t)}":
  CAST(FLOOR(EXTRACT(SECOND FROM CAST(t AS TIMESTAMP(6)))) AS type)
"{extract(epoch FROM t - t2)|extract(epoch FROM (t - t2))|epoch(t - t2)}":
  - CAST(EXTRACT(EPOCH FROM t) - EXTRACT(EPOCH FROM t2) AS type)
  - (TO_UNIXTIME(CAST(t AS TIMESTAMP(6))) - TO_UNIXTIME(CAST(t2 AS TIMESTAMP(6))))
"{extract(epoch FROM t)|epoch(t)|date_part('epoch', t)}":
  [CAST(EXTRACT(EPOCH FROM t) AS type), "TO_UNIXTIME(CAST(t AS TIMESTAMP(6)))"]
epoch_us(t):
  - CAST(EXTRACT(EPOCH FROM t) * 1000000 AS BIGINT)
  - >-
    (DATE_DIFF('second', TIMESTAMP '1970-01-01 00:00:00', DATE_TRUNC('second', CAST(t AS TIMESTAMP(6))))
    * 1000000 + CAST(SUBSTR(CAST(CAST(t AS TIMESTAMP(6)) AS VARCHAR), -6) AS BIGINT))
# DuckDB counts the boundaries crossed, not the whole periods that fit.
date_diff('{day:86400|hour:3600|minute:60|second:1}', t, t2):
  - CAST(FLOOR(EXTRACT(EPOCH FROM t2) / {}) - FLOOR(EXTRACT(EPOCH FROM t) / {}) AS type)
  - ~
date_diff('{day|hour|minute|second}', t, t2):
  DATE_DIFF('{}', DATE_TRUNC('{}', CAST(t AS TIMESTAMP(6))), DATE_TRUNC('{}', CAST(t2 AS TIMESTAMP(6))))
date_diff('month', t, t2): >-
  CAST(12 * (EXTRACT(YEAR FROM t2) - EXTRACT(YEAR FROM t))
  + EXTRACT(MONTH FROM t2) - EXTRACT(MONTH FROM t) AS type)
date_diff('year', t, t2): CAST(EXTRACT(YEAR FROM t2) - EXTRACT(YEAR FROM t) AS type)
make_date(i, i2, i3):
  - MAKE_DATE(CAST(i AS INTEGER), CAST(i2 AS INTEGER), CAST(i3 AS INTEGER))
  - CAST(CAST(i AS VARCHAR) || '-' || CAST(i2 AS VARCHAR) || '-' || CAST(i3 AS VARCHAR) AS DATE)
last_day(t):
  - CAST(DATE_TRUNC('month', CAST(t AS TIMESTAMP)) + INTERVAL '1 month - 1 day' AS DATE)
  - LAST_DAY_OF_MONTH(t)
strftime(t, '{%Y-%m-%d:YYYY-MM-DD|%Y-%m:YYYY-MM|%Y%m%d:YYYYMMDD|%Y:YYYY}'): ["TO_CHAR(t, '{}')", ~]
strftime(t, '{%Y-%m-%d|%Y-%m|%Y%m%d|%Y}'): DATE_FORMAT(CAST(t AS TIMESTAMP(6)), '{}')
time_bucket(to_microseconds(k), t, make_timestamp(i)):
  - DATE_BIN(INTERVAL '1 microsecond' * k, t, TIMESTAMP '1970-01-01' + INTERVAL '1 microsecond' * i)
  - >-
    (TIMESTAMP '1970-01-01 00:00:00.000000' + INTERVAL '1' SECOND * (i / 1000000 + k / 1000000
    * CAST(FLOOR((TO_UNIXTIME(DATE_TRUNC('second', t)) - i / 1000000) / (k / 1000000)) AS BIGINT)))
time_bucket(v, t):
  - CAST(DATE_BIN(v, CAST(t AS TIMESTAMP), TIMESTAMP '2000-01-03') AS type)
  - >-
    CAST(TIMESTAMP '2000-01-03 00:00:00.000000' + v * CAST(FLOOR(DATE_DIFF('second',
    TIMESTAMP '2000-01-03 00:00:00', DATE_TRUNC('second', CAST(t AS TIMESTAMP(6))))
    * 1E3 / TO_MILLISECONDS(v)) AS BIGINT) AS type)

# Aggregates
"{count(*)|count()}": COUNT(*) over
count(x): COUNT(x) over
count(DISTINCT x): COUNT(DISTINCT x) only
count_if(b): SUM(CAST(b AS INTEGER)) over
sum(b): SUM(CAST(b AS INTEGER)) over
sum(f): SUM(CAST(f AS type)) over
sum(n): SUM(n) over
sum(DISTINCT n): SUM(DISTINCT n) only
avg(n): [CAST(AVG(n) over AS type), AVG(CAST(n AS type)) over]
"{min:AND|max:OR}(b)": BOOL_{}(b) over
"{min:MIN|max:MAX}(o)": "{}(o) over"
"{min:MIN|max:MAX}(DISTINCT o)": "{}(o) over"
"{bool_and:AND|bool_or:OR}(b)": BOOL_{}(b) over
"{bit_and:AND|bit_or:OR}(i)": ["BIT_{}(i) over", "BITWISE_{}_AGG(i) over"]
bit_xor(i):
  - BIT_XOR(i) over
  - REDUCE(ARRAY_AGG(i) FILTER (WHERE i IS NOT NULL also), BIGINT '0', (A, B) -> BITWISE_XOR(A, B), A -> A)
any_value(b): BOOL_OR(b) over
any_value(x): [MIN(x) over, ARBITRARY(x) over]
"{max_by:DESC|min_by:ASC}(x, o)":
  - (ARRAY_AGG(x ORDER BY o {}) FILTER (WHERE x IS NOT NULL AND o IS NOT NULL also))[1]
  - ~
"{max_by:MAX|min_by:MIN}(x, o)": [~, "{}_BY(x, IF(x IS NOT NULL, o)) over"]
"{first(x ORDER BY keys)|arbitrary(x ORDER BY keys)}":
  - (ARRAY_AGG(x ORDER BY keys) only)[1]
  - ELEMENT_AT(ARRAY_AGG(x ORDER BY keys) only, 1)
last(x ORDER BY keys):
  - (ARRAY_AGG(x ORDER BY keys) only)[COUNT(*) only]
  - ELEMENT_AT(ARRAY_AGG(x ORDER BY keys) only, -1)
"{stddev:STDDEV_SAMP|stddev_samp:STDDEV_SAMP|stddev_pop:STDDEV_POP|var_samp:VAR_SAMP|var_pop:VAR_POP}(n)":
  "{}(CAST(n AS type)) over"
regr_sxx(n, n2):
  - REGR_SXX(n, n2) over
  - (VAR_POP(IF(n IS NOT NULL, CAST(n2 AS DOUBLE))) over * COUNT(n + n2) over)
median({i|f}):
  - PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY {}) only
  - >-
    TRANSFORM(ARRAY[ARRAY_SORT(ARRAY_AGG(CAST({} AS DOUBLE)) FILTER (WHERE {} IS NOT NULL also))],
    A -> (A[(CARDINALITY(A) + 1) / 2] + A[CARDINALITY(A) / 2 + 1]) / 2)[1]
string_agg(w, p ORDER BY keys):
  - STRING_AGG(w, p ORDER BY keys) only
  - ARRAY_JOIN(ARRAY_AGG(w ORDER BY keys) FILTER (WHERE w IS NOT NULL also), p)
string_agg(w, p):
  - STRING_AGG(w, p) over
  - ARRAY_JOIN(ARRAY_AGG(w) FILTER (WHERE w IS NOT NULL also), p)
"{list(x ORDER BY keys)|array_agg(x ORDER BY keys)}": ARRAY_AGG(x ORDER BY keys) only
"{list(x)|array_agg(x)}": ARRAY_AGG(x) over

# Windows
"{row_number:ROW_NUMBER|rank:RANK|dense_rank:DENSE_RANK|percent_rank:PERCENT_RANK|cume_dist:CUME_DIST}()":
  "{}() window"
ntile(k): NTILE(k) window
"{lag:LAG|lead:LEAD|first_value:FIRST_VALUE|last_value:LAST_VALUE}(x)": "{}(x) window"
"{lag:LAG|lead:LEAD|nth_value:NTH_VALUE}(x, k)": "{}(x, k) window"
"{lag:LAG|lead:LEAD}(x, k, x2)": "{}(CAST(x AS type), k, CAST(x2 AS type)) window"
"{lag:LAG|lead:LEAD|first_value:FIRST_VALUE|last_value:LAST_VALUE}(x IGNORE NULLS)":
  [~, "{}(x) IGNORE NULLS window"]
