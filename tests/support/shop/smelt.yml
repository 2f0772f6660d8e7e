name: shop
paths: [models]
targets:
  dev: {type: duckdb, database: shop.duckdb}
