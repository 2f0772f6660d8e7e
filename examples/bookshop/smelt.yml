name: bookshop
version: 1
paths: [models]
targets:
  dev:
    type: duckdb
    database: bookshop.duckdb
