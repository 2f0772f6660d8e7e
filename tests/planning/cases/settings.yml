# Pins, which choose among safe techniques, and contracts, which relax the result.
shared:
  - &spent SELECT customer_id, SUM(total) AS x FROM smelt.sources.shop.orders GROUP BY 1
  - &usual SELECT customer_id, MEDIAN(total) AS x FROM smelt.sources.shop.orders GROUP BY 1
  - &people SELECT country, COUNT(*) AS x FROM smelt.sources.shop.customers GROUP BY 1
  - &takings SELECT order_date AS d, SUM(total) AS x FROM smelt.sources.shop.orders GROUP BY 1
  - &by_day {event_time_column: d, partition_column: d, granularity: day}
  - &x {columns: [x], "on": shop.orders}
  - &recomputes ["NewData shop.orders {x} PerGroupRecompute anywhere"]

cases:
  prefer-recompute:
    settings: {grain: key, maintenance: {defaults: {prefer: recompute}}}
    sql: *spent
    cells: *recomputes
  the-narrowest-setting-wins:
    settings: {grain: key, maintenance: {defaults: {prefer: recompute}, cells: [{<<: *x, prefer: fold}]}}
    sql: *spent
    cells: ["NewData shop.orders {x} KeyedFold"]
  a-preference-admits-nothing:
    settings: {grain: key, maintenance: {cells: [{<<: *x, prefer: fold}]}}
    sql: *usual
    cells: *recomputes
  fold-pinned-on-a-median:
    settings: {grain: key, maintenance: {cells: [{<<: *x, technique: fold}]}}
    sql: *usual
    refusals: [MaintenanceNoAdmissibleTechnique]
  rederive-pinned-on-a-fold:
    settings: {grain: key, maintenance: {cells: [{<<: *x, technique: rederive_columns}]}}
    sql: *spent
    refusals: [MaintenanceNoAdmissibleTechnique]
  unconditional:
    settings: {grain: key, maintenance: {cells: [{<<: *x, technique: unconditional}]}}
    sql: *spent
    variants: [unconditional]
  suppress:
    settings: {grain: key, maintenance: {cells: [{<<: *x, technique: suppress}]}}
    sql: *spent
    variants: [suppressed]
  suppress-pinned-on-an-incomparable-column:
    settings: {grain: key, columns: {x: {contract: plausible}}, maintenance: {cells: [{<<: *x, technique: suppress}]}}
    sql: *spent
    refusals: [MaintenanceNoAdmissibleTechnique]
  region-without-a-clock:
    settings: {grain: key, maintenance: {cells: [{<<: *x, write: region}]}}
    sql: *spent
    refusals: [MaintenanceWriteAddressingRefused]
  full-rebuild-reads-everything:
    settings: {timeseries: *by_day, maintenance: {cells: [{<<: *x, write: full_rebuild}]}}
    sql: *takings
    cells: ["NewData shop.orders {*} DeleteInsert anywhere"]
    bounds: {shop.orders: all history}
  pin-on-an-unread-input:
    settings: {grain: key, maintenance: {cells: [{columns: [x], "on": shop.refunds, prefer: fold}]}}
    sql: *spent
    errors: [MalformedFrontmatter]

  frozen-horizon: {settings: &frozen {timeseries: *by_day, contract: {frozen_horizon: 60 days}}, sql: *takings}
  frozen-horizon-over-a-mutable-source:
    settings: *frozen
    files: {sources/shop/orders.yml: [append_only, mutable_snapshot]}
    sql: *takings
    refusals: [ContractFrozenHorizonInvalid]
  deferral:
    settings: &deferred {grain: key, contract: {deferral: 4 hours}}
    sql: *spent
    deferrals: ["4:00:00"]
  deferral-of-one-cell:
    settings: {grain: key, contract: {deferral: 4 hours, cells: [{<<: *x, deferral: 1 hour}]}}
    sql: *spent
    deferrals: ["1:00:00"]
  deferral-without-a-clock: {settings: *deferred, sql: *people, refusals: [ContractDeferralInvalid]}
  deferral-without-a-ledger:
    settings: *deferred
    files: {../smelt.yml: ["targets:", "state: {warehouse_tables: none}\ntargets:"]}
    sql: *spent
    refusals: [DeclaredContractRequiresState]
  retain-departed: {settings: &retained {grain: key, contract: {retain_departed: true}}, sql: *people}
  nothing-departs: {settings: *retained, sql: *spent, refusals: [ContractRetainDepartedInvalid]}
  tombstone-not-selected:
    settings: {grain: key, contract: {retain_departed: {tombstone: gone}}}
    sql: *people
    errors: [ContractRetainDepartedInvalid]
