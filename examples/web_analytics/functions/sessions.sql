-- Marks each event that follows a silence of more than `gap`. The frame is what lets a run read
-- only that far back.
smelt.define with_session_starts(
    events: TableExpr<{visitor_id: Integer, happened_at: Timestamp}>,
    gap: Expr<Interval> = INTERVAL 30 MINUTE
) -> TableExpr AS (
    SELECT
        events.*,
        LAG(happened_at) OVER (
            PARTITION BY visitor_id
            ORDER BY happened_at
            RANGE BETWEEN gap PRECEDING AND CURRENT ROW
        ) IS NULL AS starts_session
    FROM events
)
