# Edits after which a model cannot run. None passes the gate, and none hides another finding.
models:
  - &takings |
    SELECT store_id,
      SUM(total) AS takings
    FROM smelt.sources.shop.orders
    GROUP BY store_id
  - &reader "SELECT store_id,\n  takings * 2 AS doubled\nFROM smelt.m\n"

cases:
  - name: string-left-open
    before: {m.sql: *takings}
    after: {m.sql: [GROUP BY, "WHERE coupon = 'home\nGROUP BY"]}
    truth: {broken: [m]}
    expect: [{model: m, severity: risk, kind: broken}]
  - name: column-mistyped
    before: {m.sql: *takings}
    after: {m.sql: ["(total)", "(totl)"]}
    truth: {broken: [m]}
    expect: [{model: m, severity: risk, kind: broken, at: totl, says: totl}]
  - name: source-mistyped
    before: {m.sql: *takings}
    after: {m.sql: [shop.orders, shop.ordres]}
    truth: {broken: [m]}
    expect: [{model: m, severity: risk, kind: broken, at: ordres, says: ordres}]
  - name: group-by-forgotten
    before: {m.sql: *takings}
    after: {m.sql: [GROUP BY store_id, ""]}
    truth: {broken: [m]}
    expect: [{model: m, severity: risk, kind: broken}]
  - name: text-summed
    before: {m.sql: *takings}
    after: {m.sql: ["(total)", "(coupon)"]}
    truth: {broken: [m]}
    expect: [{model: m, severity: risk, kind: broken}]
  - name: union-arms-differ-in-width
    before: {m.sql: *takings}
    after: {m.sql: [BY store_id, "BY store_id UNION ALL SELECT 0"]}
    truth: {broken: [m]}
    expect: [{model: m, severity: risk, kind: broken}]
  - name: file-emptied
    before: {m.sql: *takings}
    after: {m.sql: ""}
    truth: {broken: [m]}
    expect: [{model: m, severity: risk, kind: broken}]
  - name: merge-conflict-left-in
    before: {m.sql: *takings}
    after: {m.sql: ["  SUM(total) AS takings\n", "<<<<<<< ours\n  SUM(total) AS takings\n=======\n  SUM(items) AS takings\n>>>>>>> theirs\n"]}
    truth: {broken: [m]}
    expect: [{model: m, severity: risk, kind: broken}]
  - name: upstream-column-renamed
    before: {m.sql: *takings, reader.sql: *reader}
    after: {m.sql: [AS takings, AS revenue]}
    truth: {broken: [reader]}
    expect: [{model: reader, severity: risk, kind: broken, of: [m], at: takings, says: takings}]
  - name: column-dropped-behind-a-star
    before: {base.sql: *takings, m.sql: "SELECT * FROM smelt.base\n", reader.sql: *reader}
    after: {base.sql: ["SUM(total) AS takings", "COUNT(*) AS n"]}
    truth: {broken: [reader]}
    expect: [{model: reader, severity: risk, kind: broken, of: [base]}, {model: m, severity: none}]
  - name: source-column-dropped
    before: {m.sql: *takings}
    after: {sources/shop/orders.yml: ["name: total", "name: gross"]}
    truth: {broken: [m]}
    expect: [{model: m, severity: risk, kind: broken, of: [shop.orders], at: total}]
  - name: source-deleted
    before: {m.sql: *takings}
    after: {sources/shop/orders.yml: null}
    truth: {broken: [m]}
    expect: [{model: m, severity: risk, kind: broken, of: [shop.orders]}]
  - name: new-source-column-makes-a-name-ambiguous
    before: {m.sql: "SELECT order_id, total, country FROM smelt.sources.shop.orders LEFT JOIN smelt.sources.shop.customers USING (customer_id)\n"}
    after: {sources/shop/customers.yml: ["columns:\n", "columns:\n  - {name: total, type: INTEGER}\n"]}
    truth: {broken: [m]}
    expect: [{model: m, severity: risk, kind: broken, of: [shop.customers]}]
  - name: seed-column-renamed
    before: {../seeds/stores.csv: "store_id,town\n1,Leeds\n", m.sql: "SELECT town FROM smelt.seeds.stores\n"}
    after: {../seeds/stores.csv: [town, city]}
    truth: {broken: [m]}
    expect: [{model: m, severity: risk, kind: broken, of: [seeds.stores]}]
  - name: file-moved-from-under-its-reader
    before: {m.sql: *takings, reader.sql: *reader}
    after: {m.sql: null, marts/m.sql: *takings}
    truth: {broken: [reader]}
    expect: [{model: reader, severity: risk, kind: broken, at: smelt.m}]
  - name: cycle
    before: {m.sql: *takings, reader.sql: *reader}
    after: {m.sql: [GROUP BY, "WHERE store_id IN (SELECT store_id FROM smelt.reader)\nGROUP BY"]}
    truth: {broken: [m, reader]}
    expect: [{model: m, severity: risk, kind: broken}]
  - name: frontmatter-key-mistyped
    before: {m.sql: *takings}
    after: {m.sql: ["SELECT store", "---\nowner: finance\nmaterialisation: table\n---\nSELECT store"]}
    expect: [{model: m, severity: risk, kind: broken, at: materialisation}]
  - name: frontmatter-is-not-yaml
    before: {m.sql: *takings}
    after: {m.sql: ["SELECT store", "---\ntags: [finance\n---\nSELECT store"]}
    expect: [{model: m, severity: risk, kind: broken}]
  - name: second-section-of-a-file
    before:
      both.sql: |
        --- name: big_orders ---
        materialization: ephemeral
        ---
        SELECT * FROM smelt.sources.shop.orders WHERE items > 3

        --- name: big_takings ---
        materialization: table
        ---
        SELECT SUM(total) AS takings FROM smelt.big_orders
    after: {both.sql: ["(total)", "(gross)"]}
    truth: {broken: [big_takings]}
    expect: [{model: big_takings, severity: risk, kind: broken, at: gross}, {model: big_orders, shifted: false}]
  - name: other-findings-are-still-told
    before: {m.sql: *takings, stores.sql: "SELECT DISTINCT store_id FROM smelt.sources.shop.orders\n"}
    after: {m.sql: [SELECT, SELEC], stores.sql: ["DISTINCT ", ""]}
    truth: {broken: [m], duplicates: [stores, store_id]}
    expect: [{model: m, severity: risk, kind: broken}, {model: stores, severity: risk}]
  - name: broken-model-mended
    before: {m.sql: "SELECT totl FROM smelt.sources.shop.orders\n"}
    after: {m.sql: [totl, total]}
    truth: {was_broken: [m]}
    expect: no_downgrade
