# Pairs of queries over `o` (orders) and `c` (customers). A third text is the view `v`.
differ: # DuckDB confirms that each pair gives other rows.
  slice: ["SELECT coupon[2:] AS x FROM o", "SELECT coupon[:2] AS x FROM o"]
  slice-step: ["SELECT [items, 1, 2][2:-:1] AS x FROM o", "SELECT [items, 1, 2][:2:1] AS x FROM o"]
  scale: ["SELECT (items * 1.0)::VARCHAR AS x FROM o", "SELECT (items * 1.00)::VARCHAR AS x FROM o"]
  milliseconds: ["SELECT placed_at + INTERVAL '5 ms' AS x FROM o", "SELECT placed_at + INTERVAL '5 min' AS x FROM o"]
  division: ["SELECT (items / 2)::DOUBLE AS x FROM o", "SELECT (items // 2)::DOUBLE AS x FROM o"]
  letter-case-of-a-text: ["SELECT order_id, coupon = 'home' AS x FROM o", "SELECT order_id, coupon = 'Home' AS x FROM o"]
  letter-case-in-opaque-sql: ["SELECT order_id, COLUMNS('coupon') = E'home' FROM o", "SELECT order_id, COLUMNS('coupon') = E'Home' FROM o"]
  negated-like: ["SELECT coupon LIKE 'h%' AS x FROM o", "SELECT coupon NOT LIKE 'h%' AS x FROM o"]
  trim-side: ["SELECT TRIM(LEADING '7' FROM coupon) AS x FROM o", "SELECT TRIM(TRAILING '7' FROM coupon) AS x FROM o"]
  alias-in-json:
    - SELECT to_json(t) AS x FROM (SELECT items AS a FROM o) AS t
    - SELECT to_json(t) AS x FROM (SELECT items AS b FROM o) AS t
  alias-in-a-struct:
    - SELECT struct_pack(a)::VARCHAR AS x FROM (SELECT items AS a FROM o)
    - SELECT struct_pack(b)::VARCHAR AS x FROM (SELECT items AS b FROM o)
  sorted-subquery-under-a-list:
    - SELECT list(order_id) AS x FROM (FROM o ORDER BY order_id)
    - SELECT list(order_id) AS x FROM (FROM o ORDER BY order_id DESC)
  sorted-subquery-under-a-limit:
    - SELECT order_id FROM (FROM o ORDER BY order_id) LIMIT 3
    - SELECT order_id FROM (FROM o ORDER BY order_id DESC) LIMIT 3
  nulls-in-a-window:
    - SELECT order_id, rank() OVER (ORDER BY items NULLS FIRST) AS x FROM o
    - SELECT order_id, rank() OVER (ORDER BY items NULLS LAST) AS x FROM o
  nulls-in-an-aggregate:
    - SELECT list(items ORDER BY items NULLS FIRST) AS x FROM o
    - SELECT list(items ORDER BY items) AS x FROM o
  filter-under-or-over-a-window:
    - FROM (SELECT items, count(*) OVER () AS x FROM o) WHERE items > 2
    - SELECT items, count(*) OVER () AS x FROM o WHERE items > 2
  filter-under-or-over-a-limit:
    - FROM (SELECT order_id FROM o ORDER BY 1 LIMIT 5) WHERE order_id > 2
    - SELECT order_id FROM o WHERE order_id > 2 ORDER BY 1 LIMIT 5
  formula-under-or-over-an-outer-join:
    - SELECT order_id, x FROM o LEFT JOIN (SELECT customer_id, coalesce(email, '') AS x FROM c) USING (customer_id)
    - SELECT order_id, coalesce(email, '') AS x FROM o LEFT JOIN c USING (customer_id)
  view-that-reads-its-input-twice:
    - SELECT count(*) AS x FROM smelt.v
    - SELECT count(*) AS x FROM smelt.v, c
    - SELECT 1 AS one FROM c AS a, c AS b
  view-of-made-up-rows:
    - SELECT count(*) AS x FROM smelt.v
    - SELECT count(*) AS x FROM smelt.v, range(3)
    - FROM range(3)
  copy-in-a-rollup:
    - SELECT a AS x FROM (SELECT items AS a, items AS b FROM o) GROUP BY ROLLUP (a, b)
    - SELECT b AS x FROM (SELECT items AS a, items AS b FROM o) GROUP BY ROLLUP (a, b)
  random-value-under-or-over-a-join:
    - SELECT count(DISTINCT r) AS x FROM (SELECT random() AS r FROM o), c
    - SELECT count(DISTINCT r) AS x FROM (SELECT random() AS r FROM o, c)
  sample-under-or-over-a-filter:
    - FROM (SELECT items FROM o USING SAMPLE reservoir(10 ROWS) REPEATABLE (1)) WHERE items > 4
    - FROM (SELECT items FROM o WHERE items > 4) USING SAMPLE reservoir(10 ROWS) REPEATABLE (1)
  names-under-the-order-of-a-union:
    - SELECT k FROM ((SELECT order_id AS k, order_id AS a, -order_id AS b FROM o) ORDER BY a + 1 LIMIT 1)
    - SELECT k FROM ((SELECT order_id AS k, order_id AS b, -order_id AS a FROM o) ORDER BY a + 1 LIMIT 1)

agree:
  layout: ["SELECT order_id FROM o WHERE items > 1 LIMIT 99", "select X.order_id -- why\nfrom o as x where 1 < ITEMS limit 99 /* all */;"]
  conjuncts: ["SELECT order_id FROM o WHERE items IN (1, 2) AND total > 0", "SELECT order_id FROM (FROM o WHERE total > 0) WHERE items IN (2, 1)"]
  inner-joins:
    - SELECT order_id, email FROM o JOIN c USING (customer_id)
    - SELECT order_id, email FROM c, o WHERE c.customer_id = o.customer_id
  unread-lookup: ["SELECT order_id FROM o", "SELECT order_id FROM o LEFT JOIN c USING (customer_id)"]
  moved-to-a-view:
    - SELECT store_id, sum(total * 2) AS x FROM o WHERE items > 1 GROUP BY 1
    - SELECT store_id, sum(twice) AS x FROM smelt.v GROUP BY ALL
    - SELECT store_id, total * 2 AS twice FROM o WHERE items > 1
  first-of-each:
    - SELECT store_id, total FROM o QUALIFY row_number() OVER (PARTITION BY store_id ORDER BY order_id DESC) = 1
    - SELECT DISTINCT ON (store_id) store_id, total FROM o ORDER BY order_id DESC
