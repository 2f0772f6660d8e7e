name: "{{ name }}"
version: 1
paths: [models]
targets:
  dev:
    type: duckdb
    database: target/dev.duckdb
    schema: main
