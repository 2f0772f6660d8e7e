description: One row for each delivery of a page view. A browser that hears no answer sends it again.
name: raw.events
columns:
  - {name: event_id, type: BIGINT, nullable: false}
  - {name: visitor_id, type: INTEGER, nullable: false}
  - {name: happened_at, type: TIMESTAMP, nullable: false}
  - {name: event_date, type: DATE, nullable: false}
  - {name: received_at, type: TIMESTAMP, nullable: false}
  - {name: host, type: VARCHAR, nullable: false}
  - {name: url, type: VARCHAR, nullable: false}
  - {name: new_plan, type: VARCHAR, description: Set if the visitor chose a plan on this page.}
timeseries: {event_time_column: happened_at, partition_column: event_date, granularity: day}
mutation_profile:
  kind: append_only
  lateness: '2 days'
  redelivery: at_least_once
  key_recurrence: {key: [event_id], window: '1 day'}
unique_key: [event_id, received_at]
