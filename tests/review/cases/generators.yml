# Edits to a generator and to its YAML.
models:
  - &generator |
    ---
    generates: models
    ---
    smelt.config.load_yaml('stores.yml', List<{slug: Text, id: Integer, days: Integer}>)
      |> map(fn s => ModelDef {
        name: s.slug,
        materialization: 'incremental',
        timeseries: {event_time_column: 'order_date', partition_column: 'order_date', granularity: 'day'},
        body: SELECT order_date, SUM(COUNT(*)) OVER (ORDER BY order_date
            RANGE BETWEEN INTERVAL s.days DAY PRECEDING AND CURRENT ROW) AS orders
          FROM smelt.sources.shop.orders WHERE store_id = s.id GROUP BY order_date
      })
  - &project
    store.gen.sql: *generator
    ../stores.yml: "- {slug: leeds, id: 1, days: 7}\n- {slug: york, id: 2, days: 7}\n"
    peak.sql: "SELECT MAX(orders) AS most FROM smelt.store.york\n"

cases:
  - name: row-adds-a-model
    before: *project
    after: {../stores.yml: ["- {slug: york", "- {slug: hull, id: 3, days: 7}\n- {slug: york"]}
    expect: [{model: store.hull, cause: added}, {model: store.york, shifted: false}, {model: store.hull, severity: none}]
  - name: row-removes-a-model
    before: *project
    after: {../stores.yml: ["- {slug: york, id: 2, days: 7}\n", ""]}
    expect: [{model: store.york, cause: removed}, {model: peak, severity: risk, kind: broken, of: [store.york]}]
  - name: value-shifts-one-model
    before: *project
    after: {../stores.yml: ["id: 1, days: 7", "id: 1, days: 90"]}
    expect: [{model: store.leeds, severity: cost, cause: edited, at: s.days}, {model: store.york, shifted: false}]
  - name: body-shifts-every-model
    before: *project
    after: {store.gen.sql: [INTERVAL s.days DAY, UNBOUNDED]}
    expect: [{model: store.leeds, severity: risk|cost}, {model: store.york, severity: risk|cost}]
  - name: reordered-rows-are-quiet
    before: *project
    after: {../stores.yml: "# by name, backwards\n- {slug: york, days: 7, id: 2}\n- {slug: leeds, id: 1, days: 7}\n"}
    expect: quiet
  - name: duplicate-name
    before: *project
    after: {../stores.yml: [leeds, york]}
    expect: [{model: store.york, severity: risk, kind: broken, at: ModelDef, says: ModelDefDuplicateName}]
  - name: bad-yaml-breaks-the-emitted-models
    before: *project
    after: {../stores.yml: ["id: 2", "id: two"]}
    expect:
      - {model: store.leeds, severity: risk, kind: broken, at: two}
      - {model: store.york, severity: risk, kind: broken, at: two}
      - {model: peak, severity: risk, kind: broken, at: two}
      - {model: store.gen, shifted: false}
  - name: new-generator-that-fails
    before: {}
    after: {store.gen.sql: *generator}
    expect: [{model: store.gen, severity: risk, kind: broken, at: load_yaml}]
