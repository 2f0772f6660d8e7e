no produces:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/load.yml: |
    external_step:
      command: [load]
  expect: MalformedExternalStep models/load.yml:1 produces is missing
empty produces:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/load.yml: |
    external_step:
      produces: []
      command: [load]
  expect: MalformedExternalStep models/load.yml:2 empty
unknown source:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/load.yml: |
    external_step:
      produces:
        - smelt.s
        - smelt.ss
      command: [load]
  expect: MalformedExternalStep models/load.yml:4 did you mean "smelt.s"
a model is no source:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/m.sql: "SELECT 1"
  models/load.yml: |
    external_step:
      produces: [smelt.m]
      command: [load]
  expect: MalformedExternalStep models/load.yml:2 is a model
no prefix:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/load.yml: |
    external_step:
      produces: [s]
      command: [load]
  expect: MalformedExternalStep models/load.yml:2 write smelt.s
columns beside it:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/load.yml: |
    external_step:
      produces: [smelt.s]
      command: [load]
    columns: []
  expect: MalformedExternalStep models/load.yml:4 file of the source
no command:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/load.yml: |
    external_step:
      produces: [smelt.s]
  expect: MalformedExternalStep models/load.yml:1 command is missing
empty command:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/load.yml: |
    external_step:
      produces: [smelt.s]
      command: []
  expect: MalformedExternalStep models/load.yml:3 empty
a command as one string:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/load.yml: |
    external_step:
      produces: [smelt.s]
      command: bash load.sh
  expect: MalformedExternalStep models/load.yml:3 write a list
an unquoted placeholder:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/load.yml: |
    external_step:
      produces: [smelt.s]
      command: [load, {run_date}]
  expect: MalformedExternalStep models/load.yml:3 quote it
unknown placeholder:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/load.yml: |
    external_step:
      produces: [smelt.s]
      command: [load, '{day}']
  expect: MalformedExternalStep models/load.yml:3 {day} is not a placeholder
a lone brace:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/load.yml: |
    external_step:
      produces: [smelt.s]
      command: [load, '{run_date']
  expect: MalformedExternalStep models/load.yml:3 literal brace
cadence:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/load.yml: |
    external_step:
      produces: [smelt.s]
      command: [load]
      cadence: daily
  expect: MalformedExternalStep models/load.yml:4 not an interval
unknown key:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/load.yml: |
    external_step:
      produces: [smelt.s]
      command: [load]
      cadense: 1 day
  expect: MalformedExternalStep models/load.yml:4 did you mean "cadence"
an empty block:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/load.yml: "external_step:"
  expect: MalformedExternalStep models/load.yml:1 external_step is missing
two producers:
  models/s.yml: "columns: [{name: id, type: INT}]"
  models/a.yml: |
    external_step:
      produces: [smelt.s]
      command: [load]
  models/b.yml: |
    external_step:
      produces: [smelt.s]
      command: [load]
  expect: SourceProducerConflict models/b.yml:2 already produced by a
