name: web_analytics
version: 1
paths: [models]
targets:
  dev:
    type: duckdb
    database: web_analytics.duckdb
vars:
  session_gap: 30 minutes
