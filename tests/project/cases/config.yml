every bad key is reported at once:
  smelt.yml: "name: x\nversion: one\npath: [models]\nstate: {mode: statless}\n"
  expect:
    - MalformedConfig smelt.yml:2 whole number
    - MalformedConfig smelt.yml:3 did you mean "paths"
    - MalformedConfig smelt.yml:4 did you mean "stateless"
no name:
  smelt.yml: "name:\n"
  expect: "MalformedConfig smelt.yml:1 : name is missing"
a misspelt key is not also missing:
  smelt.yml: "nmae: x\n"
  expect: MalformedConfig smelt.yml:1 did you mean "name"
not a mapping:
  smelt.yml: "- name\n"
  expect: MalformedConfig smelt.yml:1 a mapping
duplicate key:
  smelt.yml: "name: x\npaths: [a]\npaths: [b]\n"
  expect: MalformedConfig smelt.yml:3 "paths" is written twice
tab:
  smelt.yml: "name: x\nstate:\n\tmode: stateless\n"
  expect: MalformedConfig smelt.yml:3 indent with spaces
no-break space:
  smelt.yml: "name:\u00a0x\nversion: 1\n"
  expect: MalformedConfig smelt.yml:1 no-break space
code fence:
  smelt.yml: "```yaml\nname: x\n```\n"
  expect: MalformedConfig smelt.yml:1 code fence
merge conflict:
  smelt.yml: "name: x\n<<<<<<< HEAD\nversion: 1\n=======\n"
  expect: MalformedConfig smelt.yml:2 resolve the conflict
control character:
  smelt.yml: "name: é\nversion: \e1\n"
  expect: MalformedConfig smelt.yml:2 control characters
two documents:
  smelt.yml: "name: x\n---\nname: y\n"
  expect: MalformedConfig smelt.yml:3 second YAML document
tag:
  smelt.yml: "name: !env NAME\n"
  expect: MalformedConfig smelt.yml:1 tags
an alias of itself:
  smelt.yml: "name: x\nvars: &a {b: *a}\n"
  expect: MalformedConfig smelt.yml:2 alias
a path outside:
  smelt.yml: "name: x\npaths: [models/../../x]\n"
  expect: MalformedConfig smelt.yml:2 outside the project
a glob as a path:
  smelt.yml: "name: x\npaths: ['models/*.sql']\n"
  expect: MalformedConfig smelt.yml:2 not expanded
unknown engine:
  smelt.yml: "name: x\ntargets:\n  dev:\n    type: duck\n"
  expect: MalformedConfig smelt.yml:4 did you mean "duckdb"
unknown default target:
  smelt.yml: "name: x\ntarget: prd\ntargets: {prod: {type: duckdb}}\n"
  expect: UnknownTarget smelt.yml:2 did you mean "prod"
periodic probes without a period:
  smelt.yml: "name: x\nprobes: {cadence: periodic}\n"
  expect: MalformedConfig smelt.yml:2 every_n_runs
settings for no model:
  smelt.yml: "name: x\nmodels:\n  daily: {tags: [a]}\n"
  models/marts/daily.sql: SELECT 1
  expect: UnusedSettings smelt.yml:3 did you mean "marts.daily"
a bad override is placed in smelt.yml:
  smelt.yml: "name: x\nmodels:\n  m:\n    materialization: tabel\n"
  models/m.sql: SELECT 1
  expect: MalformedFrontmatter smelt.yml:4 did you mean "table"
nothing under paths:
  smelt.yml: "name: x\npaths: [Models]\n"
  models/m.sql: SELECT 1
  expect: EmptyProject smelt.yml:2 warning
a key without effect:
  smelt.yml: "name: x\npython: python3\n"
  models/m.sql: SELECT 1
  expect: IgnoredKey smelt.yml:2 warning
a Unicode line separator starts no line:
  smelt.yml: "{name: 'a\Lb', nmae: c}"
  expect: MalformedConfig smelt.yml:1 unknown key

a slip in paths, beside a seed:
  smelt.yml: "name: x\npaths: [modles]"
  seeds/s.csv: "a\n1\n"
  expect: EmptyProject smelt.yml:2 modles

dbt's spelling of paths:
  smelt.yml: "name: x\nmodel-paths: [models]"
  expect: "MalformedConfig smelt.yml:2 write paths:"

dbt's spelling of a database:
  smelt.yml: "name: x\ntargets:\n  dev: {type: duckdb, path: a.duckdb}"
  expect: "MalformedConfig smelt.yml:3 write database:"
