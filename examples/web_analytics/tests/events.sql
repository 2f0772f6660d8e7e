smelt.test a_redelivery_counts_once AS (SELECT event_id, page FROM smelt.core.events)
PASSING sources.raw.events AS (
    {event_id: 1, happened_at: '2026-04-01 09:00', received_at: '2026-04-01 09:00', url: '/A?b'},
    {event_id: 1, happened_at: '2026-04-01 09:00', received_at: '2026-04-02 02:00', url: '/A?b'},
    {event_id: 2, happened_at: '2026-04-01 09:05', received_at: '2026-04-01 09:05', url: '/c'}
)
EXPECT ({event_id: 1, page: '/a'}, {event_id: 2, page: '/c'})

smelt.test a_session_survives_midnight_but_not_a_silence AS (FROM smelt.core.sessions)
PASSING core.events AS (
    {event_id: 1, visitor_id: 7, happened_at: '2026-04-01 23:50'},
    {event_id: 2, visitor_id: 7, happened_at: '2026-04-02 00:20'},
    {event_id: 3, visitor_id: 7, happened_at: '2026-04-02 00:51'},
    {event_id: 4, visitor_id: 8, happened_at: '2026-04-02 00:52'}
)
EXPECT ({session_id: 1}, {session_id: 3}, {session_id: 4})

smelt.test a_plan_lasts_until_the_next AS (FROM smelt.core.plan_history)
PASSING sources.raw.events AS (
    {visitor_id: 7, happened_at: '2026-04-01 09:00', new_plan: 'free'},
    {visitor_id: 7, happened_at: '2026-04-02 09:00', new_plan: NULL},
    {visitor_id: 7, happened_at: '2026-04-03 09:00', new_plan: 'team'}
)
EXPECT ({plan: 'free', valid_to: '2026-04-03 09:00'}, {plan: 'team', valid_to: NULL})
