# Key grain: what folds, what falls back, and what that keeps.
shared:
  - &keyed {grain: key}
  - &spent SELECT customer_id, SUM(total) AS x FROM smelt.sources.shop.orders GROUP BY 1
  - &folds ["NewData shop.orders {x} KeyedFold"]
  - &recomputes ["NewData shop.orders {x} PerGroupRecompute anywhere"]
  - &composed {grain: key, timeseries: {event_time_column: d, partition_column: d, granularity: day}}
  - &first_day SELECT customer_id, MIN(order_date) AS d FROM smelt.sources.shop.orders GROUP BY 1

cases:
  sum:
    settings: *keyed
    sql: *spent
    cells: *folds
    bounds: {shop.orders: only its window}
    postures: {shape: window-forward, rerun: false, any_order: true}
    state: []
    emits: keyed_upsert
  max:
    settings: *keyed
    sql: SELECT customer_id, MAX(total) AS x FROM smelt.sources.shop.orders GROUP BY 1
    cells: *folds
    postures: {shape: window-forward, rerun: true, any_order: true}
  max-by:
    settings: *keyed
    sql: SELECT customer_id, MAX_BY(coupon, placed_at) AS x FROM smelt.sources.shop.orders GROUP BY 1
    postures: {shape: window-forward, rerun: true, any_order: false}
    state: [x__v, x__o]
  average:
    settings: *keyed
    sql: SELECT customer_id, AVG(total) AS x FROM smelt.sources.shop.orders GROUP BY 1
    state: [x__sum, x__count]
  deviation:
    settings: *keyed
    sql: SELECT customer_id, STDDEV_POP(total) AS x FROM smelt.sources.shop.orders GROUP BY 1
    state: [x__n, x__mean, x__m2]
  expression-over-aggregates:
    settings: *keyed
    sql: SELECT customer_id, SUM(total) / COUNT(*) AS x FROM smelt.sources.shop.orders GROUP BY 1
    cells: *folds
    state: [x__value, x__value_2]
  median:
    settings: *keyed
    sql: SELECT customer_id, MEDIAN(total) AS x FROM smelt.sources.shop.orders GROUP BY 1
    cells: *recomputes
    bounds: {shop.orders: all history}
    postures: {shape: window-forward, rerun: true, any_order: true}
  sum-distinct:
    settings: *keyed
    sql: SELECT customer_id, SUM(DISTINCT total) AS x FROM smelt.sources.shop.orders GROUP BY 1
    cells: *recomputes
  having:
    settings: *keyed
    sql: SELECT customer_id, SUM(total) AS x FROM smelt.sources.shop.orders GROUP BY 1 HAVING x > 9
    cells: *recomputes
  undeclared-source:
    settings: *keyed
    files: {sources/shop/orders.yml: ["mutation_profile: append_only\n", ""]}
    sql: *spent
    cells: *recomputes
  holistic-with-the-partition-in-its-key:
    settings: *composed
    sql: SELECT store_id, order_date AS d, MEDIAN(total) AS x FROM smelt.sources.shop.orders GROUP BY 1, 2
    cells: ["NewData shop.orders {x} DeleteInsert"]
    route: key-embedded
  snapshot:
    settings: *keyed
    sql: SELECT country, COUNT(*) AS x FROM smelt.sources.shop.customers GROUP BY 1
    cells:
      - NewData shop.customers {x} PerGroupRecompute anywhere
      - UpstreamMutation shop.customers {x} PerGroupRecompute anywhere
    postures: {shape: snapshot-reconcile, rerun: true, any_order: true}

  no-ledger:
    settings: *keyed
    files: {../smelt.yml: ["targets:", "state: {warehouse_tables: none}\ntargets:"]}
    sql: *spent
    cells: &downgraded ["NewData shop.orders {x} PerGroupRecompute for KeyedFold anywhere"]
    warnings: [MaintenanceStateDowngraded]
  no-transactions:
    settings: {grain: key, target: lake}
    files: {../smelt.yml: ["targets:", "targets:\n  lake: {type: trino, host: localhost, user: u, catalog: c}"]}
    sql: *spent
    cells: *downgraded

  no-group-by:
    settings: *keyed
    sql: SELECT order_id, total FROM smelt.sources.shop.orders
    refusals: [KeyedRequiresGroupBy]
    cells: []
  one-row-of-totals:
    settings: *keyed
    sql: SELECT SUM(total) AS x FROM smelt.sources.shop.orders
    refusals: [KeyedRequiresGroupBy]
  group-column-not-selected:
    settings: *keyed
    sql: SELECT SUM(total) AS x FROM smelt.sources.shop.orders GROUP BY customer_id
    refusals: [GrainAssertionMismatch]
  random-aggregate:
    settings: *keyed
    sql: SELECT customer_id, SUM(random()) AS x FROM smelt.sources.shop.orders GROUP BY 1
    refusals: [KeyedForbidsNondeterministic]

  no-locality: {settings: *composed, sql: *first_day, refusals: [KeyedForbidsTimeseries]}
  locality-by-recurrence:
    settings: *composed
    files:
      sources/shop/orders.yml:
        - "append_only"
        - "{kind: append_only, key_recurrence: {key: [customer_id], window: 7 days}}"
    sql: *first_day
    route: recurrence-bounded
    probes: [SourceMutationProfileViolated shop.orders, KeyedRecurrenceBoundViolated shop.orders]
  locality-by-dependency:
    settings: {<<: *composed, functional_dependencies: [{key: [customer_id], determines: order_date}]}
    sql: *first_day
    route: key-determined
    probes: [DeclaredFunctionalDependencyViolated, SourceMutationProfileViolated shop.orders]
  a-dependency-on-another-column-shows-nothing:
    settings: {<<: *composed, functional_dependencies: [{key: [customer_id], determines: store_id}]}
    sql: *first_day
    refusals: [KeyedForbidsTimeseries]

  proven-key-needs-no-probe:
    settings: {unique_key: [customer_id], bounded_domain: {column: store_id, max_cardinality: 9}}
    sql: *spent
    probes: [DeclaredBoundedDomainExceeded, SourceMutationProfileViolated shop.orders]
  unproven-key-is-probed:
    settings: {unique_key: [email]}
    sql: SELECT email, country FROM smelt.sources.shop.customers
    probes: [DeclaredUniqueKeyViolated, SourceUniqueKeyViolated shop.customers]
  key-not-selected: {settings: {unique_key: [id]}, sql: *spent, errors: [UndeclaredColumn]}
