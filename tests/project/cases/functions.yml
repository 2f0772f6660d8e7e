a sound file:
  functions/f.sql: |
    -- prices
    smelt.define a<T: Numeric>(x: Expr<T>, y: Expr<Decimal(10, 2)> = (1 + 2)) -> Expr<T> AS (x + y);
    ---
    deterministic: true
    ---
    smelt.extern b(tags: Expr<List<Text>>) -> Expr<Struct<{n: BigInt}>>
    smelt.define c(t: TableExpr<{id: Integer, ..rest}>, m: SelectItems<Agg, t> = ()) AS (FROM t)
  expect: []
ignored frontmatter:
  functions/f.sql: "---\nbackends: [duckdb]\n---\nsmelt.define a() AS (1)"
  expect: IgnoredKey functions/f.sql:2 backends
two of one name:
  functions/f.sql: smelt.define a() AS (1)
  functions/g.sql: "\nsmelt.define a() AS (2)"
  expect: DuplicateFunctionDefinition functions/g.sql:2 functions/f.sql:1
a parameter twice:
  functions/f.sql: "smelt.define a(x,\nX) AS (x)"
  expect: MalformedFunction functions/f.sql:2 twice
no body:
  functions/f.sql: smelt.define a(x)
  expect: MalformedFunction functions/f.sql:1 expected AS
text after the body:
  functions/f.sql: "smelt.define a(x) AS (x)\n+ 1"
  expect: MalformedFunction functions/f.sql:2 expected the end
an unclosed body:
  functions/f.sql: "smelt.define a(x) AS\n(x"
  expect: SqlSyntaxError functions/f.sql:2 never closed
a bare type:
  functions/f.sql: "smelt.define a(x: Integer) AS (x)"
  expect: MalformedFunction functions/f.sql:1 Expr<Integer>
a mistyped type:
  functions/f.sql: "smelt.define a(x: Expr<Intger>) AS (x)"
  expect: MalformedFunction functions/f.sql:1 INTEGER
a variable with no value:
  smelt.yml: "name: x\nvars:\n  region:\n"
  models/m.sql: SELECT 1
  expect: ConfigVarNullCoercion smelt.yml:3 region
