external_step:
  description: Loads the events that the collector received on the days of the run.
  produces: [smelt.sources.raw.events]
  command: [python, scripts/load_events.py, web_analytics.duckdb, "{run_date}", "{run_end}"]
  cadence: '1 day'
