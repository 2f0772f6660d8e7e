---
generates: models
tags: [per_site]
refresh: incremental
timeseries: {event_time_column: event_date, partition_column: event_date, granularity: day}
---
smelt.config.load_yaml('sites.yml', List<{slug: Text, host: Text, live: Boolean}>)
  |> filter(fn site => site.live)
  |> map(fn site => ModelDef {
    name: site.slug,
    description: 'Daily views of each page on ' || site.host || '.',
    body:
      SELECT event_date, page, COUNT(*) AS views
      FROM smelt.core.events
      WHERE host = site.host
      GROUP BY event_date, page
  })
