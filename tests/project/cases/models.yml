unknown key:
  models/m.sql: |
    ---
    owner: me
    materialized: table
    ---
    SELECT 1
  expect: MalformedFrontmatter models/m.sql:3 did you mean "materialization"
unknown nested key:
  models/m.sql: |
    ---
    maintenance:
      scan_bounds:
        per_source:
          raw.a: {allow_fullscan: true}
    ---
    SELECT 1
  expect: MalformedFrontmatter models/m.sql:5 did you mean "allow_full_scan"
no space after a colon:
  models/m.sql: |
    ---
    contract: {deferral:1}
    ---
    SELECT 1
  expect: MalformedFrontmatter models/m.sql:2 space after the colon
not a mapping:
  models/m.sql: |
    ---
    just words
    ---
    SELECT 1
  expect: MalformedFrontmatter models/m.sql:2 not a mapping
unclosed bracket:
  models/m.sql: |
    ---
    tags: [a, b
    ---
    SELECT 1
  expect: MalformedFrontmatter models/m.sql:2 invalid YAML
bad granularity:
  models/m.sql: |
    ---
    timeseries: {event_time_column: d, partition_column: d, granularity: daily}
    ---
    SELECT 1
  expect: MalformedTimeseries models/m.sql:2 did you mean "day"
incomplete clock:
  models/m.sql: |
    ---
    timeseries: {event_time_column: d, granularity: day}
    ---
    SELECT 1
  expect: MalformedTimeseries models/m.sql:2 partition_column is missing
week start without weeks:
  models/m.sql: |
    ---
    timeseries: {event_time_column: d, partition_column: d, granularity: day, week_start: sunday}
    ---
    SELECT 1
  expect: MalformedTimeseries models/m.sql:2 week_start
incremental without a grain:
  models/m.sql: |
    ---
    refresh: incremental
    ---
    SELECT 1
  expect: GrainRequiredForIncremental models/m.sql:2 clock or a key
grain without incremental:
  models/m.sql: |
    ---
    grain: key
    ---
    SELECT 1
  expect: GrainRequiresIncremental models/m.sql:2 refresh
partition grain without a clock:
  models/m.sql: |
    ---
    refresh: incremental
    grain: partition
    ---
    SELECT 1
  expect: TimeseriesRequiredForPartitionGrain models/m.sql:3 clock
partition grain against the key:
  models/m.sql: |
    ---
    refresh: incremental
    grain: partition
    timeseries: {event_time_column: d, partition_column: d, granularity: day}
    unique_key: id
    ---
    SELECT 1
  expect: GrainAssertionMismatch models/m.sql:3 merge_key
overrides on key grain:
  models/m.sql: |
    ---
    refresh: incremental
    grain: key
    safety_overrides: {allow_limit: true}
    ---
    SELECT 1
  expect: KeyedForbidsSafetyOverrides models/m.sql:4 partition grain
merge key on a view:
  models/m.sql: |
    ---
    merge_key: id
    ---
    SELECT 1
  expect: PartitionGrainRequiresRefreshIncremental models/m.sql:2 merge_key
clock on a materialized view:
  models/m.sql: |
    ---
    refresh: materialized_view
    timeseries: {event_time_column: d, partition_column: d, granularity: day}
    ---
    SELECT 1
  expect: MaterializedViewForbidsTimeseries models/m.sql:3 timeseries
clock on an ephemeral:
  models/m.sql: |
    ---
    materialization: ephemeral
    timeseries: {event_time_column: d, partition_column: d, granularity: day}
    ---
    SELECT 1
  expect: MalformedFrontmatter models/m.sql:3 never stored
incremental view:
  models/m.sql: |
    ---
    materialization: view
    refresh: incremental
    timeseries: {event_time_column: d, partition_column: d, granularity: day}
    ---
    SELECT 1
  expect: ViewIgnoresRefresh models/m.sql:2 warning
plausible key:
  models/m.sql: |
    ---
    unique_key: id
    columns: {ID: {contract: plausible}}
    ---
    SELECT 1
  expect: PlausibleContractOnSkeletonColumn models/m.sql:3 exact
frozen horizon on key grain:
  models/m.sql: |
    ---
    refresh: incremental
    grain: key
    contract: {frozen_horizon: 3 days}
    ---
    SELECT 1
  expect: ContractFrozenHorizonInvalid models/m.sql:4 partition grain
departed keys on partition grain:
  models/m.sql: |
    ---
    refresh: incremental
    timeseries: {event_time_column: d, partition_column: d, granularity: day}
    contract: {retain_departed: true}
    ---
    SELECT 1
  expect: ContractRetainDepartedInvalid models/m.sql:4 key grain
misspelt tombstone:
  models/m.sql: |
    ---
    contract: {retain_departed: {tombston: x}}
    ---
    SELECT 1
  expect: MalformedFrontmatter models/m.sql:2 in contract.retain_departed; did you mean "tombstone"
deferral on a view:
  models/m.sql: |
    ---
    contract: {deferral: 1 day}
    ---
    SELECT 1
  expect: ContractDeferralInvalid models/m.sql:2 incremental
minutes:
  models/m.sql: |
    ---
    horizon_ceiling: 30 minutes
    ---
    SELECT 1
  expect: MalformedFrontmatter models/m.sql:2 not an interval
a column determines itself:
  models/m.sql: |
    ---
    functional_dependencies: [{key: [a], determines: A}]
    ---
    SELECT 1
  expect: MalformedFunctionalDependency models/m.sql:2 in the key
a dependency without a key:
  models/m.sql: |
    ---
    functional_dependencies: [{key: [], determines: a}]
    ---
    SELECT 1
  expect: MalformedFunctionalDependency models/m.sql:2 empty
a domain of nothing:
  models/m.sql: |
    ---
    bounded_domain: {column: a, max_cardinality: 0}
    ---
    SELECT 1
  expect: MalformedBoundedDomain models/m.sql:2 greater than 0
unknown test:
  models/m.sql: |
    ---
    columns:
      a:
        tests: [notnull]
    ---
    SELECT 1
  expect: UnknownColumnTestKind models/m.sql:4 did you mean "not_null"
a test without its values:
  models/m.sql: |
    ---
    columns: {a: {tests: [accepted_values]}}
    ---
    SELECT 1
  expect: MalformedFrontmatter models/m.sql:2 wrong form
data latency:
  models/m.sql: |
    ---
    columns: {a: {data_latency: 1 day}}
    ---
    SELECT 1
  expect: MalformedFrontmatter models/m.sql:2 source_lateness
unknown target:
  models/m.sql: |
    ---
    target: prod
    ---
    SELECT 1
  expect: UnknownTarget models/m.sql:2 dev
unclosed frontmatter:
  models/m.sql: |
    ---
    owner: me
    SELECT 1
  expect: MalformedFrontmatter models/m.sql:1 never closed
only a comment:
  models/m.sql: "-- to do"
  expect: EmptyModel models/m.sql:1 no query
an ignored key warns once:
  models/a.sql: |
    ---
    format: delta
    ---
    SELECT 1
  models/b.sql: |
    ---
    format: delta
    ---
    SELECT 1
  expect: IgnoredKey models/a.sql:2 format
a query before the first section:
  models/m.sql: |
    SELECT 0
    --- name: a ---
    ---
    SELECT 1
    --- name: b ---
    ---
    SELECT 2
  expect: MalformedSection models/m.sql:1 before the first
a mistyped section:
  models/m.sql: |
    --- name: a ---
    ---
    SELECT 1
    --- nme: b ---
    ---
    SELECT 2
  expect: MalformedSection models/m.sql:4 section header
lines count from the top of the file:
  models/m.sql: |
    --- name: a ---
    ---
    SELECT 1

    --- name: b ---
    tag: x
    ---
    SELECT 2
  expect: MalformedFrontmatter models/m.sql:6 did you mean "tags"
Python models:
  models/m.py: |
    from smelt import model
    @model
    def a(project): ...
    @model
    def b(project): ...
  models/load.py: "print(1)"
  expect: UnsupportedConstruct models/m.py:2 Python
unclosed check:
  tests/c.sql: "smelt.check c AS (SELECT 1"
  expect: MalformedCheck tests/c.sql:1 brackets
check severity:
  tests/c.sql: |
    ---
    severity: warning
    ---
    smelt.check c AS (SELECT 1)
  expect: MalformedCheck tests/c.sql:2 did you mean "warn"

dbt's spelling of incremental:
  models/m.sql: "---\nmaterialization: incremental\n---\nSELECT 1"
  expect: "MalformedFrontmatter models/m.sql:2 write refresh: incremental"

dbt's files are not passed over in silence:
  models/m.sql: SELECT 1 AS a
  models/schema.yml: "version: 2\nmodels:\n  - name: m\n"
  models/sources.yml: "sources:\n- name: raw\n"
  tests/positive.sql: SELECT * FROM smelt.m WHERE a < 0
  expect:
    - IgnoredFile models/schema.yml:2 frontmatter
    - IgnoredFile models/sources.yml:1 a YAML file of its own
    - ModelAmongTests tests/positive.sql:1 smelt.check
