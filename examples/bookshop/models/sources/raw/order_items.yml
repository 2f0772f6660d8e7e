description: One row for each title in an order.
name: raw.order_items
columns:
  - {name: order_id, type: BIGINT, nullable: false}
  - {name: book_id, type: INTEGER, nullable: false}
  - {name: order_date, type: DATE, nullable: false}
  - {name: copies, type: INTEGER, nullable: false}
  - {name: unit_price, type: "DECIMAL(10,2)", nullable: false}
timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
mutation_profile: append_only
unique_key: [order_id, book_id]
