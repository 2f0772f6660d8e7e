smelt.test a_visitor_counts_once_a_day AS (FROM smelt.marts.daily_traffic#days)
PASSING core.sessions AS (
    {event_date: '2026-04-02', visitor_id: 7}, {event_date: '2026-04-02', visitor_id: 7}
)
EXPECT ({sessions: 2, visitors: 1})

-- The mock of a model that reads itself holds its earlier partitions.
smelt.test the_trend_builds_on_yesterday AS (FROM smelt.marts.daily_traffic)
PASSING core.sessions AS ({event_date: '2026-04-02'})
PASSING marts.daily_traffic AS ({event_date: '2026-04-01', trend: 5})
EXPECT ({event_date: '2026-04-02', trend: 4})
