columns:
  - {name: order_id, type: BIGINT, nullable: false}
  - {name: line_no, type: INTEGER, nullable: false}
  - {name: product_id, type: INTEGER, nullable: false}
  - {name: sold_on, type: DATE, nullable: false}
  - {name: quantity, type: INTEGER, nullable: false}
timeseries: {event_time_column: sold_on, partition_column: sold_on, granularity: day}
mutation_profile: append_only
unique_key: [order_id, line_no]
