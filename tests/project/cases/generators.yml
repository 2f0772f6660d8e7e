a query:
  models/g.sql: "---\ngenerates: models\n---\nSELECT 1"
  expect: GenerateFileBareSelectForbidden models/g.sql:4 a list
another kind of thing:
  models/g.sql: "---\ngenerates: sources\n---\n[]"
  expect: GeneratesUnknownValue models/g.sql:2 models
a name in the frontmatter:
  models/g.sql: "---\ngenerates: models\nname: g\n---\n[]"
  expect: GeneratesMixedWithBareModel models/g.sql:3 name
a name twice:
  models/g.gen.sql: |
    ---
    generates: models
    ---
    [ModelDef {name: 'a', body: SELECT 1},
     ModelDef {name: 'a', body: SELECT 2}]
  expect: ModelDefDuplicateName models/g.gen.sql:5 smelt.g.a
a name that is taken:
  models/g/a.sql: SELECT 1
  models/g.gen.sql: "---\ngenerates: models\n---\n[ModelDef {name: 'a', body: SELECT 1}]"
  expect: ModelDefHandAuthoredCollision models/g.gen.sql:4 models/g/a.sql
a name with a space:
  models/g.sql: "---\ngenerates: models\n---\n[ModelDef {name: 'New York', body: SELECT 1}]"
  expect: ModelDefInvalidName models/g.sql:4 New York
a clock on a view:
  models/g.sql: "---\ngenerates: models\n---\n[ModelDef {name: 'a', timeseries: {granularity: 'day'}, body: SELECT 1}]"
  expect: ModelDefOverrideRequiresIncremental models/g.sql:4 timeseries
a wrong setting:
  models/g.sql: "---\ngenerates: models\n---\n[\nModelDef {name: 'a', materialization: 'tabel',\nbody: SELECT 1}]"
  expect: MalformedFrontmatter models/g.sql:5 did you mean "table"
an unknown field:
  models/g.sql: "---\ngenerates: models\n---\n[ModelDef {name: 'a', body: SELECT 1, 2,\ntag: ['x']}]"
  expect: MalformedGenerator models/g.sql:5 did you mean "tags"
no body:
  models/g.sql: "---\ngenerates: models\n---\n[ModelDef {name: 'a'}]"
  expect: MalformedGenerator models/g.sql:4 add body
no models:
  models/g.sql: "---\ngenerates: models\n---\n['a']"
  expect: MalformedGenerator models/g.sql:4 gives text
reduce:
  models/g.sql: "---\ngenerates: models\n---\n['a']\n|> reduce(union_all)"
  expect: UnsupportedConstruct models/g.sql:5 cannot use reduce
reflection:
  models/g.sql: "---\ngenerates: models\n---\nsmelt.models.with_tag('x')"
  expect: UnsupportedConstruct models/g.sql:4 cannot use smelt.models.with_tag
arithmetic:
  models/g.sql: "---\ngenerates: models\n---\n[1] |> filter(fn n => n + 1 > 2)"
  expect: UnsupportedConstruct models/g.sql:4 cannot use +
text against a number:
  models/g.sql: "---\ngenerates: models\n---\n['1'] |> filter(fn n => n = 1)"
  expect: MalformedGenerator models/g.sql:4 cannot be compared
a mistyped field:
  models/g.sql: "---\ngenerates: models\n---\n[{zone: 1}] |> map(fn c => ModelDef {name: 'a', body:\nSELECT c.zon})"
  expect: MalformedGenerator models/g.sql:5 did you mean "zone"
an alias that hides the row:
  models/g.sql: "---\ngenerates: models\n---\n[{n: 1}] |> map(fn c => ModelDef {name: 'a', body: SELECT c.n FROM smelt.t AS c})"
  expect: MalformedGenerator models/g.sql:4 alias c
no such file:
  models/g.sql: &loads "---\ngenerates: models\n---\nsmelt.config.load_yaml('rows.yml', List<{n: Integer}>) |> filter(fn r => false)"
  expect: GeneratorDataNotFound models/g.sql:4 rows.yml
a hidden file:
  .private/rows.yml: "[]"
  models/g.sql: "---\ngenerates: models\n---\nload_yaml('.private/rows.yml', List<Text>)"
  expect: GeneratorDataNotFound models/g.sql:4 hidden
a file outside the project:
  models/g.sql: "---\ngenerates: models\n---\nload_yaml('../../rows.yml', List<Text>)"
  expect: GeneratorDataNotFound models/g.sql:4 no YAML file
a value of the wrong type:
  models/g.sql: *loads
  rows.yml: "- n: 1\n- n: 1; DROP TABLE x"
  expect: MalformedGeneratorData rows.yml:2 [1].n is not of the type Integer
a missing field:
  models/g.sql: *loads
  models/rows.yml: "- n: 1\n- m: 2"
  expect: MalformedGeneratorData models/rows.yml:2 has no n
invalid YAML, which is not also a broken source:
  models/g.sql: *loads
  models/rows.yml: "- n: 1\n\t- n: 2"
  expect: MalformedGeneratorData models/rows.yml:2 tab
a named record:
  models/g.sql: "---\ngenerates: models\n---\nload_yaml('rows.yml', List<City>)"
  expect: UnsupportedConstruct models/g.sql:4 the type City
