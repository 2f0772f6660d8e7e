# Edits to functions and variables, which reach a reviewer through the models that call them.
models:
  - &homes |
    smelt.define homes(t: TableExpr) -> TableExpr AS (
      SELECT customer_id, city FROM t WHERE kind = 'home'
    )
  - &shipped |
    SELECT o.order_id, o.total, h.city
    FROM smelt.sources.shop.orders AS o
    LEFT JOIN smelt.functions.homes(smelt.sources.shop.addresses) AS h USING (customer_id)
  - &with_city |
    smelt.define with_city(t: TableExpr) -> TableExpr AS (
      SELECT t.order_id, t.total, h.city
      FROM t
      LEFT JOIN smelt.home AS h USING (customer_id)
    )
  - &home "SELECT customer_id, city FROM smelt.sources.shop.addresses WHERE kind = 'home'\n"
  - &calls_with_city "SELECT * FROM smelt.functions.with_city(smelt.sources.shop.orders)\n"
  - &net "smelt.define net(x: Expr<Numeric>, rate: Expr<Numeric> = 0.2) AS (\n  x * (1 - rate)\n)\n"
  - &calls_net "SELECT order_id,\n  smelt.functions.net(total, rate => 0.1) AS net\nFROM smelt.sources.shop.orders\n"
  - &recent |
    smelt.define recent(n, day) -> WindowExpr<Numeric> AS (
      SUM(n) OVER (ORDER BY day
        RANGE BETWEEN INTERVAL 7 DAY PRECEDING AND CURRENT ROW)
    )
  - &rolling |
    ---
    refresh: incremental
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    ---
    SELECT order_date, smelt.functions.recent(COUNT(*), order_date) AS orders
    FROM smelt.sources.shop.orders GROUP BY order_date
  - &extern "smelt.extern region_of(country: Expr<Text>) -> Expr<Text>\n"

cases:
  - name: edited-function-shifts-its-callers
    before: {../functions/f.sql: *homes, m.sql: *shipped, reader.sql: "SELECT SUM(total) AS takings FROM smelt.m\n"}
    after: {../functions/f.sql: [" WHERE kind = 'home'", ""]}
    expect:
      - {model: m, severity: risk, kind: rows_may_duplicate, of: [functions.homes]}
      - {model: reader, severity: risk, of: [functions.homes]}
      - {model: functions.homes, shifted: false}
  - name: edit-passes-through-a-function-that-calls-it
    before:
      ../functions/f.sql: *homes
      ../functions/g.sql: "smelt.define mine() -> TableExpr AS (FROM smelt.functions.homes(smelt.sources.shop.addresses))\n"
      m.sql: "SELECT order_id, city FROM smelt.sources.shop.orders LEFT JOIN smelt.functions.mine() USING (customer_id)\n"
    after: {../functions/f.sql: [" WHERE kind = 'home'", ""]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, of: [functions.homes]}]
  - name: model-read-only-by-a-function
    before: {../functions/f.sql: *with_city, home.sql: *home, m.sql: *calls_with_city}
    after: {home.sql: [" WHERE kind = 'home'", ""]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, of: [home], at: LEFT JOIN}]
  - name: wider-frame-points-into-the-function
    before: {../functions/f.sql: *recent, m.sql: *rolling}
    after: {../functions/f.sql: [7 DAY, 90 DAY]}
    expect: [{model: m, severity: cost, of: [functions.recent], at: 90 DAY}]
  - name: function-becomes-random
    before: {../functions/f.sql: *net, m.sql: *calls_net}
    after: {../functions/f.sql: ["x * (1", "x * (random()"]}
    expect: [{model: m, severity: risk, of: [functions.net], at: random()}]
  - name: moving-sql-into-a-function-is-quiet
    before: {m.sql: "SELECT order_id, total * (1 - 0.1) AS net FROM smelt.sources.shop.orders\n"}
    after: {../functions/f.sql: *net, m.sql: *calls_net}
    expect: quiet
  - name: moving-a-join-into-a-function-is-quiet
    before:
      home.sql: *home
      m.sql: "SELECT order_id, total, city FROM smelt.sources.shop.orders LEFT JOIN smelt.home USING (customer_id)\n"
    after: {../functions/f.sql: *with_city, m.sql: *calls_with_city}
    expect: quiet
  - name: moving-a-lookup-into-a-function-is-quiet
    before: {m.sql: "SELECT order_id, (SELECT country FROM smelt.sources.shop.customers c WHERE c.customer_id = o.customer_id) AS country FROM smelt.sources.shop.orders o\n"}
    after:
      ../functions/f.sql: "smelt.define country(id) AS (SELECT country FROM smelt.sources.shop.customers WHERE customer_id = id)\n"
      m.sql: "SELECT order_id, smelt.functions.country(customer_id) FROM smelt.sources.shop.orders\n"
    expect: no_downgrade
  - name: renaming-a-parameter-breaks-a-named-argument
    before: {../functions/f.sql: *net, m.sql: *calls_net}
    after: {../functions/f.sql: [rate, share]}
    expect: [{model: m, severity: risk, kind: broken, of: [functions.net], at: "rate =>", says: no parameter}]
  - name: wrong-argument
    before: {../functions/f.sql: *net, m.sql: *calls_net}
    after: {m.sql: [(total, (coupon]}
    expect: [{model: m, severity: risk, kind: broken, cause: edited, at: coupon, says: ArgTypeMismatch}]
  - name: function-becomes-recursive
    before: {../functions/f.sql: *net, m.sql: *calls_net}
    after: {../functions/f.sql: ["x * (1", "smelt.functions.net(x) * (1"]}
    expect:
      - {model: m, severity: risk, kind: broken, of: [functions.net], at: net(x), says: calls itself}
      - {model: functions.net, shifted: false}
  - name: uncalled-function-breaks
    before: {../functions/f.sql: *net}
    after: {../functions/f.sql: ["x * (1", "y * (1"]}
    expect: [{model: functions.net, severity: risk, kind: broken, at: "y *"}]
  - name: deleted-function
    before: {../functions/f.sql: *net, m.sql: *calls_net}
    after: {../functions/f.sql: null}
    expect: [{model: m, severity: risk, kind: broken, of: [functions.net], at: functions.net}]
  - name: expansion-grows-past-the-limit
    before:
      ../functions/f.sql: "smelt.define d(x) AS (x)\nsmelt.define e(x) AS (smelt.functions.d(smelt.functions.d(smelt.functions.d(x))))\n"
      m.sql: "SELECT smelt.functions.e(smelt.functions.e(items)) AS n FROM smelt.sources.shop.orders\n"
    after: {../functions/f.sql: [AS (x), AS (x + x + x + x + x + x + x + x)]}
    expect: [{model: m, severity: risk, kind: broken, of: [functions.d], says: ExpansionTooLarge}]
  - name: extern-changes-its-type
    before: {../functions/f.sql: *extern, m.sql: "SELECT customer_id, region_of(country) AS region FROM smelt.sources.shop.customers\n"}
    after: {../functions/f.sql: ["country: Expr<Text>", "country: Expr<Integer>"]}
    expect: [{model: m, severity: risk, kind: broken, of: [functions.region_of]}]
  - name: deleted-extern
    before: {../functions/f.sql: *extern, m.sql: "SELECT customer_id, region_of(country) AS region FROM smelt.sources.shop.customers\n"}
    after: {../functions/f.sql: null}
    expect: [{model: m, of: [functions.region_of]}]
    unanalysed: [m]
  - name: variable-widens-a-read
    before:
      ../smelt.yml: ["paths:", "vars: {span: 7 days, other: a}\npaths:"]
      ../functions/f.sql: "smelt.define recent(n, day) AS (SUM(n) OVER (ORDER BY day RANGE BETWEEN INTERVAL smelt.config.var('span') PRECEDING AND CURRENT ROW))\n"
      m.sql: *rolling
    after: {../smelt.yml: [7 days, 90 days]}
    expect: [{model: m, severity: cost, of: [], says: "90"}]
  - name: deleted-variable
    before: {../smelt.yml: ["paths:", "vars: {code: X}\npaths:"], m.sql: "SELECT * FROM smelt.sources.shop.orders\nWHERE coupon = smelt.config.var('code')\n"}
    after: {../smelt.yml: ["code:", "coupon:"]}
    expect: [{model: m, severity: risk, kind: broken, at: config.var}]
