no columns:
  models/s.yml: "description: Rides"
  expect: MalformedSource models/s.yml:1 columns is missing
no column in the list:
  models/s.yml: "columns: []"
  expect: MalformedSource models/s.yml:1 empty
a misspelt first key does not hide the file:
  models/s.yml: "colums: []"
  expect: MalformedSource models/s.yml:1 did you mean "columns"
YAML that does not parse:
  models/s.yml: "a: [b"
  expect: MalformedSource models/s.yml:1 invalid YAML
unknown type:
  models/s.yml: |
    columns:
      - {name: a, type: INTEGR}
  expect: SourceTypeError models/s.yml:2 did you mean "INTEGER"
SQL as a type:
  models/s.yml: "columns: [{name: a, type: 'INT); DROP TABLE t; --'}]"
  expect: SourceTypeError models/s.yml:1 not a type
unquoted decimal:
  models/s.yml: "columns: [{name: a, type: DECIMAL(10,2)}]"
  expect:
    - SourceTypeError models/s.yml:1 quote it
    - MalformedSource models/s.yml:1 quote a value
repeated column:
  models/s.yml: |
    columns:
      - {name: a, type: INT}
      - {name: A, type: INT}
  expect: MalformedSource models/s.yml:3 twice
materialization:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    materialization: table
  expect: MalformedSource models/s.yml:2 does not build
unknown key column:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    unique_key: idd
  expect: MalformedSource models/s.yml:2 did you mean "id"
a key without brackets:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    unique_key: id, d
  expect: MalformedSource models/s.yml:2 write a list
unknown clock column:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    timeseries: {event_time_column: d, partition_column: day, granularity: day}
  expect: MalformedTimeseries models/s.yml:2 "day"
text as a clock:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    timeseries: {event_time_column: d, partition_column: s, granularity: day}
  expect: MalformedTimeseries models/s.yml:2 not a time
hours of a date:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    timeseries: {event_time_column: d, partition_column: d, granularity: hour}
  expect: MalformedTimeseries models/s.yml:2 need a timestamp
integer partitions:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    timeseries: {event_time_column: d, partition_column: id, granularity: day}
  expect: []
unknown kind:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    mutation_profile: append-only
  expect: MalformedSource models/s.yml:2 did you mean "append_only"
a fact of another kind:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    mutation_profile:
      kind: append_only
      retractions: false
  expect: MalformedSource models/s.yml:4 change_feed
lateness twice:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    mutation_profile: {kind: append_only, lateness: 1 day}
    source_lateness: 0 days
  expect: MalformedSource models/s.yml:3 keep one
lateness without a unit:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    source_lateness: 2
  expect: MalformedSource models/s.yml:2 not an interval
integrity without a key:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    referential_integrity: [id]
  expect: MalformedSource models/s.yml:2 unique_key
retention without a clock:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    retention: 45 days
  expect: MalformedSource models/s.yml:2 needs a clock
no retention at all:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    timeseries: {event_time_column: d, partition_column: d, granularity: day}
    retention: 0 days
  expect: MalformedSource models/s.yml:3 zero
a name without a schema:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    name: rides
  expect: MalformedSource models/s.yml:2 schema.table
a name for no target:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    name: {prod: raw.rides}
  expect: MalformedSource models/s.yml:2 no target "prod"
watermark:
  models/s.yml: |
    columns: [{name: id, type: BIGINT}, {name: d, type: DATE}, {name: s, type: TEXT}]
    watermark: {complete_through: d}
  expect: IgnoredKey models/s.yml:2 warning
