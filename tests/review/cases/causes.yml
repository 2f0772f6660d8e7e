# Which edit a shift is blamed on, and what the report admits that it could not see.
models:
  - &one_address "SELECT customer_id, city FROM smelt.sources.shop.addresses WHERE kind = 'home'\n"
  - &one_refund "SELECT order_id, MAX(amount) AS amount FROM smelt.sources.shop.refunds GROUP BY order_id\n"
  - &wide |
    SELECT o.order_id, o.total, a.city, r.amount
    FROM smelt.sources.shop.orders AS o
    LEFT JOIN smelt.one_address AS a USING (customer_id)
    LEFT JOIN smelt.one_refund AS r USING (order_id)
  - &orders "SELECT order_id, total FROM smelt.sources.shop.orders\n"
  - &mistyped "SELECT totl FROM smelt.sources.shop.orders\n"

cases:
  - name: two-edited-parents
    before: {one_address.sql: *one_address, one_refund.sql: *one_refund, m.sql: *wide}
    after: {one_address.sql: [" WHERE kind = 'home'", ""], one_refund.sql: [BY order_id, "BY order_id, refund_date"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, of: [one_address, one_refund]}]
  - name: nearest-edit-is-named
    before: {one_address.sql: *one_address, one_refund.sql: *one_refund, m.sql: *wide, reader.sql: "SELECT SUM(total) AS takings FROM smelt.m\n"}
    after: {one_address.sql: [" WHERE kind = 'home'", ""], m.sql: [r.amount, "r.amount, o.items"]}
    truth: {differs: reader}
    expect: [{model: m, severity: risk, cause: edited}, {model: reader, severity: risk, of: [m]}]
  - name: downstream-story-points-at-its-own-join
    before: {one_address.sql: *one_address, one_refund.sql: *one_refund, m.sql: *wide}
    after: {one_refund.sql: [BY order_id, "BY order_id, refund_date"]}
    truth: {duplicates: [m, order_id]}
    expect:
      - {model: m, severity: risk, kind: rows_may_duplicate, of: [one_refund], at: one_refund}
      - {model: one_address, shifted: false}
  - name: shift-stops-at-a-model-that-regroups
    before:
      one_address.sql: *one_address
      cities.sql: "SELECT customer_id, MIN(city) AS city FROM smelt.one_address GROUP BY 1\n"
      m.sql: "SELECT order_id, city FROM smelt.sources.shop.orders LEFT JOIN smelt.cities USING (customer_id)\n"
    after: {one_address.sql: [" WHERE kind = 'home'", ""]}
    truth: {unique: [m, order_id]}
    expect: [{model: one_address, severity: risk}, {model: cities, severity: none}, {model: m, severity: none}]
  - name: only-the-edited-section-of-a-file-is-edited
    before:
      marts/both.sql: |
        --- name: homes ---
        materialization: ephemeral
        ---
        SELECT customer_id, city FROM smelt.sources.shop.addresses WHERE kind = 'home'

        --- name: shipped ---
        materialization: table
        ---
        SELECT o.order_id, h.city
        FROM smelt.sources.shop.orders AS o
        LEFT JOIN smelt.marts.homes AS h USING (customer_id)
    after: {marts/both.sql: [" WHERE kind = 'home'", ""]}
    truth: {duplicates: [marts.shipped, order_id]}
    expect:
      - {model: marts.homes, severity: risk, cause: edited}
      - {model: marts.shipped, severity: risk, kind: rows_may_duplicate, of: [marts.homes], at: LEFT JOIN}
  - name: source-column-arrives-through-a-star
    before: {m.sql: "SELECT * FROM smelt.sources.shop.coupons\n", codes.sql: "SELECT code FROM smelt.m\n"}
    after: {sources/shop/coupons.yml: ["mutation_profile", "  - {name: expires_on, type: DATE}\nmutation_profile"]}
    expect: [{model: m, severity: info, kind: schema, of: [shop.coupons], says: expires_on}, {model: codes, shifted: false}]
  - name: source-column-retyped
    before: {m.sql: *orders}
    after: {sources/shop/orders.yml: ["DECIMAL(10,2)", "DECIMAL(18,2)"]}
    expect: [{model: m, severity: info, kind: schema, of: [shop.orders]}]
  - name: seed-gains-a-column
    before: {../seeds/stores.csv: "store_id,town\n1,Leeds\n", m.sql: "SELECT * FROM smelt.seeds.stores\n"}
    after: {../seeds/stores.csv: "store_id,town,opened\n1,Leeds,2020-05-01\n"}
    expect: [{model: m, severity: info, kind: schema, of: [seeds.stores]}]
  - name: seed-saved-by-a-spreadsheet
    before: {../seeds/stores.csv: "store_id,town\n1,Leeds\n", m.sql: "SELECT * FROM smelt.seeds.stores\n"}
    after: {../seeds/stores.csv: "\uFEFF\"store_id\",\"town\"\r\n1,\"Leeds\"\r\n"}
    truth: {same: m}
    expect: quiet
  - name: unread-model-removed
    before: {m.sql: *orders}
    after: {m.sql: null}
    expect: [{model: m, cause: removed}, {model: m, severity: none}]
  - name: file-renamed-with-its-reader
    before: {m.sql: *orders, reader.sql: "SELECT SUM(total) AS takings FROM smelt.m\n"}
    after: {m.sql: null, staging/orders.sql: *orders, reader.sql: [smelt.m, smelt.staging.orders]}
    truth: {same: reader}
    expect: [{model: m, cause: removed}, {model: staging.orders, cause: added}, {model: reader, severity: none}]
  - name: files-that-are-no-entity
    before: {m.sql: *orders}
    after: {README.md: "# Models\n", ../setup.sql: "CREATE SCHEMA shop;\n", ../scripts/load.py: "raise SystemExit(1)\n"}
    expect: quiet
  - name: old-fan-out-is-not-blamed-on-a-new-column
    before: {m.sql: "SELECT o.store_id, SUM(o.total) AS takings FROM smelt.sources.shop.orders o JOIN smelt.sources.shop.addresses a USING (customer_id) GROUP BY 1\n"}
    after: {m.sql: ["AS takings", "AS takings, MAX(o.items) AS most"]}
    expect: no_downgrade
  - name: old-breakage-elsewhere-does-not-block
    before: {m.sql: *orders, old.sql: "SELECT amont FROM smelt.sources.shop.refunds\n"}
    after: {m.sql: [total, "total, items"]}
    truth: {was_broken: [old], broken: [old]}
    expect: no_downgrade
  - name: edited-and-still-broken
    before: {m.sql: *mistyped}
    after: {m.sql: [totl, "totl, items"]}
    truth: {was_broken: [m], broken: [m]}
    expect: [{model: m, shifted: false}]
    unanalysed: [m]
  - name: models-below-a-broken-one-are-unknown
    before: {m.sql: *orders, child.sql: "SELECT * FROM smelt.m\n", grandchild.sql: "SELECT * FROM smelt.child\n"}
    after: {m.sql: *mistyped}
    truth: {broken: [m, child, grandchild]}
    expect: [{model: m, severity: risk, kind: broken}, {model: child, severity: none}]
    unanalysed: [child, grandchild]
  - name: function-known-only-to-the-warehouse
    before: {m.sql: *orders}
    after: {m.sql: [total, "total, house_score(total) AS score"]}
    truth: {broken: [m]}
    expect: [{model: m, severity: none}]
    unanalysed: [m]
