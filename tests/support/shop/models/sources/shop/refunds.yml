columns:
  - {name: refund_id, type: BIGINT, nullable: false}
  - {name: order_id, type: BIGINT, nullable: false}
  - {name: refunded_at, type: TIMESTAMP, nullable: false}
  - {name: refund_date, type: DATE, nullable: false}
  - {name: amount, type: "DECIMAL(10,2)"}
timeseries: {event_time_column: refunded_at, partition_column: refund_date, granularity: day}
mutation_profile: {kind: append_only, lateness: '3 days'}
unique_key: [refund_id]
