---
description: Where each visitor was last seen. A redelivery changes nothing here.
refresh: incremental
unique_key: visitor_id
---
SELECT
    visitor_id,
    happened_at AS last_seen_at,
    smelt.functions.page_of(url) AS last_page
FROM smelt.sources.raw.events
QUALIFY ROW_NUMBER() OVER (
    PARTITION BY visitor_id ORDER BY happened_at DESC, event_id, received_at
) = 1
