# ‸ marks the cursor. The file is models/new.sql unless `in` names another.
project:
  models/sources/people.yml: |
    description: Who <b>buys</b> ![x](y)
    columns:
      - {name: id, type: INTEGER, nullable: false, description: From the till.}
      - {name: full name, type: VARCHAR}
      - {name: order, type: DATE}
    unique_key: [id]
  models/sources/load.yml: |
    external_step:
      description: Copies the till.
      produces: [smelt.sources.people]
      command: [load, "{run_date}"]
  models/marts/ids.sql: SELECT id AS person FROM smelt.sources.people
  models/marts/weekly.sql: |
    ---
    description: A week of takings.
    refresh: incremental
    grain: partition
    timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
    columns:
      takings: {description: With tax.}
    ---
    SELECT order_date,
      SUM(SUM(total)) OVER (ORDER BY order_date RANGE INTERVAL 6 DAY PRECEDING) AS takings
    FROM smelt.sources.shop.orders
    GROUP BY order_date
  seeds/rates.csv: "code,rate\nEUR,1\n"
  functions/twice.sql: smelt.define twice(amount) AS (amount * 2)

hover:
  - text: SELECT * FROM smelt.ma‸rts.weekly
    says:
      - A week of takings.
      - "Key: `order_date`"
      - "Reads `shop.orders`: its window plus 6 days before"
      - takings DECIMAL(38,2)
  - text: SELECT * FROM smelt.sources.people‸
    says: ["Who `<b>buys</b>` `![x](y)`", "Key: `id`", "`sources.load` (Copies the till.)"]
  - {text: FROM smelt.seeds.ra‸tes, says: [seed, code VARCHAR]}
  - {text: SELECT smelt.functions.tw‸ice(1), says: [function, amount]}
  - {text: "-- Ones.\nSEL‸ECT 1 AS one", says: [model `smelt.new`, one INTEGER]}
  - {text: SELECT w.tak‸ings FROM smelt.marts.weekly w, says: [With tax., shop.orders.total]}
  - {text: SELECT ‸person FROM smelt.marts.ids, says: [From the till., The key]}
  - {text: SELECT id + 1.5 AS ‸id FROM smelt.sources.people, says: [id DECIMAL, smelt.new]}
  - {text: SELECT ‸id + 1.5 AS id FROM smelt.sources.people, says: [id INTEGER NOT NULL]}
  - {text: 'SELECT "full ‸name", FROM smelt.sources.people WHERE (', says: [full name VARCHAR]}
  - text: WITH p AS (SELECT id AS n FROM smelt.sources.people) SELECT n‸ + 1 FROM p
    says: [From the till.]
  - text: >-
      WITH p AS (SELECT id * 1.5 AS n FROM smelt.sources.people), q AS (SELECT * FROM p)
      SELECT n‸ + 1 FROM q
    says: [n DECIMAL]
  - in: models/sources/load.yml
    text: "exte‸rnal_step:\n  description: Copies.\n  produces: smelt.sources.people\n  command: [a]"
    says: [step `smelt.sources.load`, Copies., '`["a"]`']
  - in: models/sources/load.yml
    text: "external_step:\n  produces: [\"smelt.sources.pe‸ople\"]\n  command: [a]"
    says: [source `smelt.sources.people`]
  - {text: "SELECT 1 FROM smelt.sources.people -- i‸d", says: }
  - {text: SELECT 1 FROM smelt.noth‸ing, says: }

completion:
  - {text: SELECT * FROM smelt.‸, offers: [functions, marts, seeds, sources]}
  - {text: SELECT * FROM SMELT.marts.w‸ AS w, offers: [ids, weekly]}
  - {text: SELECT * FROM smelt.sources.‸, offers: [people, shop]}
  - {in: models/sources/load.yml, text: "external_step:\n  produces: [smelt.‸", offers: [sources]}
  - {text: SELECT ‸ FROM smelt.sources.people, offers: [id, '"full name"', '"order"']}
  - {text: "SELECT ‸\nFROM smelt.marts.ids, smelt.seeds.rates", offers: [person, code, rate]}
  - {text: "SELECT r.‸\nFROM smelt.marts.ids JOIN smelt.seeds.rates r ON", offers: [code, rate]}
  - {text: SELECT 1 FROM smelt.marts.ids WHERE coalesce(ids.‸, offers: [person]}
  - {text: "---\nowner: it's me\n---\nFROM smelt.marts.ids WHERE\n\n‸", offers: [person]}
  - text: SELECT a IS DISTINCT FROM b, extract(day FROM ‸) FROM smelt.marts.ids
    offers: [person]
  - text: >-
      WITH r AS (SELECT * EXCLUDE (code), 1 one FROM smelt.seeds.rates),
      s (a) AS (SELECT r.*, two: 2 FROM r) SELECT ‸ FROM s
    offers: [a, one, two]
  - text: WITH r AS (SELECT ‸ FROM smelt.seeds.rates) SELECT * FROM smelt.marts.ids
    offers: [code, rate]
  - text: FROM smelt.marts.ids WHERE EXISTS (SELECT ‸ FROM smelt.seeds.rates)
    offers: [code, rate, person]
  - text: SELECT x.‸ FROM (SELECT DISTINCT ON (code) rate FROM smelt.seeds.rates) AS x
    offers: [rate]
  - text: SELECT code FROM smelt.seeds.rates UNION ALL SELECT ‸ FROM smelt.marts.ids
    offers: [person]
  - text: "--- name: a ---\n---\nFROM smelt.seeds.rates\n--- name: b ---\n---\nSELECT ‸ FROM smelt.marts.ids"
    offers: [person]
  - {text: "SELECT '‸' FROM smelt.marts.ids", offers: []}
  - {text: "SELECT nobody.‸ FROM smelt.marts.ids", offers: []}

definition:
  - {text: FROM smelt.marts.‸weekly, at: [models/marts/weekly.sql, 1, "---"]}
  - {text: SELECT ‸takings FROM smelt.marts.weekly, at: [models/marts/weekly.sql, 10, takings]}
  - {text: SELECT p."or‸der" FROM smelt.sources.people p, at: [models/sources/people.yml, 5, order]}
  - {text: SELECT ‸rate FROM smelt.seeds.rates, at: [seeds/rates.csv, 1, rate]}
  - {text: "WITH c AS (SELECT 1)\nFROM ‸c", at: [models/new.sql, 1, c]}
  - {text: "WITH c AS (\nSELECT 1 AS one)\nSELECT on‸e FROM c", at: [models/new.sql, 2, one]}
  - {text: "SELECT ‸r.code\nFROM smelt.seeds.rates AS r", at: [models/new.sql, 2, r]}
  - text: SELECT smelt.functions.twice‸(1)
    at: [functions/twice.sql, 1, smelt.define twice(amount) AS (amount * 2)]
