description: One row an order. A guest's order has no customer.
columns:
  - {name: order_id, type: BIGINT, nullable: false}
  - {name: customer_id, type: INTEGER}
  - {name: store_id, type: INTEGER, nullable: false}
  - {name: placed_at, type: TIMESTAMP, nullable: false}
  - {name: order_date, type: DATE, nullable: false}
  - {name: total, type: "DECIMAL(10,2)"}
  - {name: items, type: INTEGER}
  - {name: coupon, type: VARCHAR}
timeseries: {event_time_column: placed_at, partition_column: order_date, granularity: day}
mutation_profile: append_only
unique_key: [order_id]
