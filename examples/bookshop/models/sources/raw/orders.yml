description: One row for each checkout. A guest has no customer_id.
name: raw.orders
columns:
  - {name: order_id, type: BIGINT, nullable: false}
  - {name: customer_id, type: INTEGER}
  - {name: placed_at, type: TIMESTAMP, nullable: false}
  - {name: order_date, type: DATE, nullable: false}
  - {name: channel, type: VARCHAR, nullable: false}
  - {name: goods, type: "DECIMAL(10,2)", nullable: false}
  - {name: discount, type: "DECIMAL(10,2)"}
timeseries: {event_time_column: placed_at, partition_column: order_date, granularity: day}
mutation_profile: append_only
unique_key: [order_id]
