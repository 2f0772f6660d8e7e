a-day-of-its-own:
  sql: SELECT d, sum(n) AS n FROM @events GROUP BY d
  reach: {d: {events: [0, 0]}}
a-shifted-day:
  sql: SELECT (ts - INTERVAL 4 HOUR)::DATE AS day FROM @pings
  reach: {day: {pings: [0, 4]}}
a-range-frame:
  sql: SELECT d, sum(n) OVER (ORDER BY d RANGE BETWEEN INTERVAL 2 DAY PRECEDING AND INTERVAL 1 DAY FOLLOWING) AS s FROM @events
  reach: {d: {events: [48, 24]}}
a-descending-frame:
  sql: SELECT d, sum(n) OVER (ORDER BY d DESC RANGE INTERVAL 2 DAY PRECEDING) AS s FROM @events
  reach: {d: {events: [0, 48]}}
reach-adds-up-through-views:
  up: SELECT d, sum(n) OVER (ORDER BY d RANGE INTERVAL 2 DAY PRECEDING) AS n FROM @events
  sql: SELECT d, sum(n) OVER w AS n FROM @up WINDOW w AS (ORDER BY d RANGE INTERVAL 1 DAY PRECEDING)
  reach: {d: {events: [72, 0]}}
a-rows-frame:
  sql: SELECT d, sum(n) OVER (ORDER BY d, id ROWS 1 PRECEDING) AS s FROM @events
  reach: {d: {events: row_offset}}
lag-without-a-frame:
  sql: SELECT d, lag(n) OVER (ORDER BY d, id) AS s FROM @events
  reach: {d: {events: row_offset}}
row-number-ignores-its-frame:
  sql: SELECT d, row_number() OVER (ORDER BY d RANGE INTERVAL 1 DAY PRECEDING) AS s FROM @events
  reach: {d: {events: unbounded}}
a-dedupe-across-days:
  sql: SELECT DISTINCT ON (k) k, d FROM @events ORDER BY n, id
  reach: {d: {events: unbounded}}
a-limit:
  sql: SELECT d FROM @events ORDER BY id LIMIT 5
  reach: {d: {events: limit}}
a-band-join:
  sql: SELECT e.d, a.n FROM @events e LEFT JOIN @arrivals a ON a.loaded BETWEEN e.d - 1 AND e.d + 2
  reach: {d: {arrivals: [24, 48], events: [0, 0]}}
a-band-in-or:
  sql: SELECT e.d, a.n FROM @events e JOIN @arrivals a ON a.loaded = e.d OR a.id = e.id
  reach: {d: {arrivals: unbounded, events: [0, 0]}}
an-asof-join:
  sql: SELECT e.d, a.loaded FROM @events e ASOF JOIN @arrivals a ON e.d >= a.loaded
  reach: {d: {arrivals: unbounded, events: [0, 0]}}
an-integer-axis:
  sql: SELECT batch + 1 AS b, sum(n) AS n FROM @batches GROUP BY 1
  reach: {b: {batches: [24, 0]}}
a-computed-time:
  sql: SELECT d + n AS due FROM @events
  reach: {due: {events: computed}}
a-time-of-day-is-no-time:
  sql: SELECT DATE '2026-01-01' + ts::TIME AS t FROM @events
  reach: {t: {events: computed}}
an-interval-in-months-and-days:
  sql: SELECT (d + INTERVAL '1 month -30 days')::DATE AS day FROM @events
  reach: {day: {events: [24, 48]}}
milliseconds-are-not-minutes:
  sql: SELECT (ts - INTERVAL '1 ms')::DATE AS day, (ts + INTERVAL '7200000 ms')::DATE AS later FROM @pings
  reach: {later: {pings: [2, 0]}}
a-bucket-with-an-origin:
  sql: SELECT time_bucket(INTERVAL 2 DAY, ts, TIMESTAMP '2025-12-28 03:00') AS t FROM @events
  reach: {t: {events: computed}}
a-subquery-in-offset:
  sql: SELECT d FROM @events ORDER BY id OFFSET (SELECT count(*) FROM @things)
  gap: subquery
  inputs: [events, things]
