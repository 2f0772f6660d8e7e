# Edits that add rows though no key is lost: arms that overlap, duplicates let in, looser joins.
models:
  - &small "SELECT order_id, store_id, total FROM smelt.sources.shop.orders WHERE items <= 2\n"
  - &large "SELECT order_id, store_id, total FROM smelt.sources.shop.orders WHERE items > 2\n"
  - &both "SELECT * FROM smelt.small\nUNION ALL\nSELECT * FROM smelt.large\n"
  - &labelled |
    SELECT 'small' AS size, order_id, total FROM smelt.small
    UNION ALL
    SELECT 'large', order_id, total FROM smelt.large
  - &periods |
    SELECT product_id, price, valid_from,
      LEAD(valid_from, 1, DATE '9999-01-01') OVER (PARTITION BY product_id ORDER BY valid_from) AS valid_to
    FROM smelt.sources.shop.prices
  - &priced |
    SELECT l.order_id, l.line_no, p.price
    FROM smelt.sources.shop.order_lines AS l
    JOIN smelt.periods AS p
      ON p.product_id = l.product_id AND l.sold_on >= p.valid_from AND l.sold_on < p.valid_to
  - &flagged |
    SELECT product_id, price,
      valid_from = MAX(valid_from) OVER (PARTITION BY product_id) AS is_current
    FROM smelt.sources.shop.prices
  - &current |
    SELECT l.order_id, l.line_no, p.price
    FROM smelt.sources.shop.order_lines AS l
    JOIN smelt.flagged AS p USING (product_id)
    WHERE p.is_current AND p.price > 1
  - &refunded |
    WITH latest AS (
      SELECT * FROM smelt.sources.shop.refunds
      QUALIFY ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY refund_id) = 1
    )
    SELECT SUM(amount) AS refunded FROM latest
  - &visits "SELECT store_id FROM (SELECT DISTINCT store_id, coupon FROM smelt.sources.shop.orders)\n"

cases:
  - name: arms-come-to-overlap-through-two-views
    before: {small.sql: *small, large.sql: *large, m.sql: *both, sum.sql: "SELECT SUM(total) AS t FROM smelt.m\n"}
    after: {large.sql: ["> 2", ">= 1"]}
    truth: {duplicates: [m, order_id]}
    expect:
      - {model: m, severity: risk, kind: rows_may_duplicate, of: [large], says: two arms}
      - {model: sum, severity: risk, kind: rows_may_duplicate}
  - name: arms-come-to-overlap-through-a-table-that-is-not-edited
    before:
      small.sql: *small
      big.sql: *large
      large.sql: "---\nmaterialization: table\n---\nSELECT * FROM smelt.big\n"
      m.sql: *both
    after: {big.sql: ["> 2", ">= 1"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, of: [big]}]
  - name: quoted-numbers-are-compared-as-numbers
    before:
      small.sql: "SELECT order_id, total FROM smelt.sources.shop.orders WHERE items <= '10'\n"
      large.sql: "SELECT order_id, total FROM smelt.sources.shop.orders WHERE items > '10'\n"
      m.sql: *both
    after: {large.sql: ["'10'", "'2'"]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: the-line-between-two-views-moves
    before: {small.sql: *small, large.sql: *large, m.sql: *both}
    after: {small.sql: ["<= 2", "< 4"], large.sql: ["items > 2", "NOT items < 4"]}
    truth: {same: m}
    expect: no_downgrade
  - name: a-labelled-arm-reads-past-the-view-that-filtered-it
    before: {small.sql: *small, large.sql: *large, m.sql: *labelled}
    after: {m.sql: [smelt.large, smelt.sources.shop.orders]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: a-filtering-view-is-inlined-in-one-arm
    before: {small.sql: *small, large.sql: *large, m.sql: *labelled}
    after: {m.sql: [smelt.large, "smelt.sources.shop.orders WHERE 2 < items"]}
    truth: {same: m}
    expect: no_downgrade
  - name: arms-that-test-a-computed-flag-come-to-overlap
    before:
      stg.sql: "SELECT order_id, total, items > 2 AS is_large FROM smelt.sources.shop.orders\n"
      small.sql: "SELECT order_id, total FROM smelt.stg WHERE is_large IS NOT TRUE\n"
      large.sql: "---\nmaterialization: table\n---\nSELECT order_id, total FROM smelt.stg WHERE is_large\n"
      m.sql: *both
    after: {large.sql: [" WHERE is_large", ""]}
    truth: {duplicates: [m, order_id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, of: [large]}]
  - name: a-third-arm-takes-what-a-union-upstream-left
    before: {small.sql: *small, large.sql: *large, both.sql: *both, m.sql: "SELECT * FROM smelt.both\n"}
    after: {m.sql: ["both\n", "both\nUNION ALL SELECT order_id, store_id, total FROM smelt.sources.shop.orders WHERE items IS NULL\n"]}
    truth: {unique: [m, order_id]}
    expect: no_downgrade
  - name: a-third-arm-repeats-what-a-union-upstream-has
    before:
      both.sql: "SELECT order_id AS id FROM smelt.sources.shop.orders UNION ALL SELECT -refund_id - 1 FROM smelt.sources.shop.refunds\n"
      m.sql: "SELECT * FROM smelt.both\n"
    after: {m.sql: ["both\n", "both\nUNION ALL SELECT order_id FROM smelt.sources.shop.orders WHERE items > 2\n"]}
    truth: {duplicates: [m, id]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: a-labelled-arm-is-added-on-purpose
    before:
      small.sql: *small
      large.sql: *large
      m.sql: *labelled
      by_size.sql: "SELECT size, SUM(total) AS t FROM smelt.m GROUP BY size\n"
      sum.sql: "SELECT SUM(total) AS t FROM smelt.m\n"
    after: {m.sql: ["smelt.large\n", "smelt.large\nUNION ALL SELECT 'all', order_id, total FROM smelt.sources.shop.orders\n"]}
    truth: {unique: [m, size, order_id], differs: sum}
    expect:
      - {model: m, severity: none}
      - {model: by_size, severity: none}
      - {model: sum, severity: risk, kind: rows_may_duplicate}

  - name: distinct-is-dropped-from-a-query-with-no-key
    before: {m.sql: *visits}
    after: {m.sql: ["DISTINCT ", ""]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, says: "(coupon, store_id)"}]
  - name: distinct-moves-into-a-view-as-a-group-by
    before: {m.sql: *visits}
    after:
      pairs.sql: "SELECT store_id, coupon, COUNT(*) AS n FROM smelt.sources.shop.orders GROUP BY ALL\n"
      m.sql: "SELECT store_id FROM smelt.pairs\n"
    truth: {same: m}
    expect: no_downgrade
  - name: a-distinct-that-did-nothing-is-dropped
    before: {m.sql: "SELECT store_id FROM (SELECT DISTINCT store_id, order_id FROM smelt.sources.shop.orders)\n"}
    after: {m.sql: ["DISTINCT ", ""]}
    truth: {same: m}
    expect: quiet
  - name: union-becomes-union-all-in-a-query-with-no-key
    before:
      m.sql: |
        SELECT order_id % 2 AS parity FROM (
          SELECT order_id FROM smelt.sources.shop.orders UNION SELECT order_id FROM smelt.sources.shop.refunds
        )
    after: {m.sql: [UNION, UNION ALL]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: the-deduplication-under-a-sum-is-dropped
    before: {m.sql: *refunded}
    after: {m.sql: ["QUALIFY", "-- QUALIFY"]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, says: inflates refunded}]
  - name: the-deduplication-under-a-sum-widens
    before: {m.sql: *refunded}
    after: {m.sql: ["BY order_id", "BY order_id, refund_date"]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, says: "(refund_date)"}]
  - name: a-declared-key-replaces-the-deduplication
    before:
      sources/shop/refunds.yml: ["unique_key: [refund_id]", "description: Refunds"]
      m.sql: "SELECT SUM(amount) AS t FROM (SELECT DISTINCT refund_id, amount FROM smelt.sources.shop.refunds)\n"
    after:
      sources/shop/refunds.yml: ["description: Refunds", "unique_key: [refund_id]"]
      m.sql: ["DISTINCT ", ""]
    expect: no_downgrade

  - name: a-period-join-loses-its-end
    before: {periods.sql: *periods, m.sql: *priced, sum.sql: "SELECT SUM(price) AS t FROM smelt.m\n"}
    after: {m.sql: [" AND l.sold_on < p.valid_to", ""]}
    truth: {duplicates: [m, order_id, line_no]}
    expect:
      - {model: m, severity: risk, kind: rows_may_duplicate, at: periods, says: "looser on (sold_on, valid_to)"}
      - {model: sum, severity: risk, kind: rows_may_duplicate}
  - name: a-half-open-period-becomes-between
    before: {periods.sql: *periods, m.sql: *priced}
    after: {m.sql: [">= p.valid_from AND l.sold_on < p", "BETWEEN p.valid_from AND p"]}
    truth: {duplicates: [m, order_id, line_no]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: a-period-join-is-respelled
    before: {periods.sql: *periods, m.sql: *priced}
    after: {m.sql: [" AND l.sold_on < p.valid_to", " WHERE p.valid_to > l.sold_on"]}
    truth: {same: m}
    expect: quiet
  - name: a-join-stops-picking-the-current-version
    before: {flagged.sql: *flagged, m.sql: *current}
    after: {m.sql: ["p.is_current AND ", ""]}
    truth: {duplicates: [m, order_id, line_no]}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: a-plain-filter-on-an-unproven-join-is-dropped
    before: {flagged.sql: *flagged, m.sql: *current}
    after: {m.sql: [" AND p.price > 1", ""]}
    truth: {unique: [m, order_id, line_no]}
    expect: no_downgrade
  - name: the-current-version-is-picked-upstream-instead
    before: {flagged.sql: *flagged, versions.sql: "FROM smelt.flagged\n", m.sql: "SELECT l.order_id, p.price FROM smelt.sources.shop.order_lines AS l JOIN smelt.versions AS p USING (product_id) WHERE is_current\n"}
    after: {versions.sql: ["\n", " WHERE is_current = TRUE\n"], m.sql: [" WHERE is_current", ""]}
    truth: {same: m}
    expect: no_downgrade
  - name: a-self-join-is-written-the-other-way-round
    before:
      m.sql: |
        SELECT c.customer_id, r.email, r.country
        FROM smelt.sources.shop.customers AS c
        JOIN smelt.sources.shop.customers AS r ON r.customer_id = c.referrer_id
    after: {m.sql: ["AS c\n", "AS r\n", "AS r ON", "AS c ON"]}
    truth: {same: m}
    expect: quiet
  - name: a-count-reads-past-the-model-that-deduplicated-for-it
    before:
      latest.sql: "SELECT DISTINCT ON (order_id) * FROM smelt.sources.shop.refunds ORDER BY refund_id\n"
      days.sql: "SELECT DISTINCT refund_date FROM smelt.latest\n"
      m.sql: "SELECT COUNT(*) AS days FROM smelt.days\n"
    after: {m.sql: [smelt.days, smelt.latest]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, says: (refund_date)}]
  - name: a-join-reads-past-the-view-that-picked-a-version
    before:
      unplaced.sql: "SELECT * FROM smelt.sources.shop.addresses WHERE city IS NULL\n"
      m.sql: "SELECT o.order_id FROM smelt.sources.shop.orders AS o LEFT JOIN smelt.unplaced USING (customer_id)\n"
    after: {m.sql: [smelt.unplaced, smelt.sources.shop.addresses]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, says: looser on (city)}]
  - name: an-unproven-join-that-tightens-is-not-called-safe
    before: {periods.sql: *periods, m.sql: *priced}
    after: {m.sql: ["p.valid_to", "p.valid_to AND p.price > 1"]}
    expect: quiet
  - name: an-unproven-join-loosens-in-one-arm-of-a-union
    before:
      periods.sql: *periods
      m.sql: |
        SELECT refund_id AS id, amount FROM smelt.sources.shop.refunds
        UNION ALL
        SELECT l.order_id, p.price FROM smelt.sources.shop.order_lines AS l
        JOIN smelt.periods AS p ON p.product_id = l.product_id AND l.sold_on >= p.valid_from
    after: {m.sql: ["p.product_id = l.product_id AND ", ""]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate}]
  - name: an-arm-takes-a-prefix-that-the-other-lacks
    before:
      m.sql: |
        SELECT customer_id, city FROM smelt.sources.shop.addresses WHERE kind = 'home'
        UNION ALL SELECT customer_id, city FROM smelt.sources.shop.addresses WHERE kind = 'work'
    after: {m.sql: ["= 'home'", "LIKE 'home%'"]}
    expect: no_downgrade
  - name: an-unproven-join-stops-minding-case
    before: {m.sql: "SELECT o.order_id, a.city FROM smelt.sources.shop.orders AS o JOIN smelt.sources.shop.addresses AS a ON a.kind = o.coupon\n"}
    after: {m.sql: ["a.kind = o.coupon", "lower(trim(a.kind)) = lower(trim(o.coupon))"]}
    truth: {differs: m}
    expect: [{model: m, severity: risk, kind: rows_may_duplicate, says: "looser on (coupon, kind)"}]
  - name: a-normalised-join-key-is-inlined
    before:
      m.sql: |
        SELECT o.order_id FROM (SELECT *, lower(coupon) AS code FROM smelt.sources.shop.orders) AS o
        JOIN (SELECT lower(kind) AS code FROM smelt.sources.shop.addresses) AS a ON a.code = o.code
    after: {m.sql: ["lower(kind) AS code", kind, "a.code = o.code", "lower(a.kind) = lower(o.coupon)"]}
    truth: {same: m}
    expect: quiet
