description: Refunds, which the card processor reports up to two days after it makes them.
name: raw.refunds
columns:
  - {name: refund_id, type: BIGINT, nullable: false}
  - {name: order_id, type: BIGINT, nullable: false}
  - {name: refund_date, type: DATE, nullable: false}
  - {name: amount, type: "DECIMAL(10,2)", nullable: false}
timeseries: {event_time_column: refund_date, partition_column: refund_date, granularity: day}
mutation_profile: {kind: append_only, lateness: '2 days'}
unique_key: [refund_id]
