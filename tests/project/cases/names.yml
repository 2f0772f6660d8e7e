a model and a source:
  models/s.sql: "SELECT 1"
  models/s.yml: "columns: [{name: id, type: INT}]"
  expect: DuplicateAddress models/s.yml:1 models/s.sql
two sections:
  models/m.sql: |
    --- name: a ---
    ---
    SELECT 1
    --- name: a ---
    ---
    SELECT 2
  expect: DuplicateAddress models/m.sql:4 models/m.sql:1
a dot and an underscore:
  models/a/b.sql: "SELECT 1"
  models/a_b.sql: "SELECT 1"
  expect: DuplicateEmittedName models/a_b.sql:1 "a_b"
letter case:
  models/m.sql: |
    --- name: a ---
    ---
    SELECT 1
    --- name: A ---
    ---
    SELECT 2
  expect: DuplicateEmittedName models/m.sql:1 letter case
a model would overwrite a source:
  models/rides.sql: "SELECT 1"
  models/s.yml: |
    name: main.rides
    columns: [{name: id, type: INT}]
  expect: DuplicateEmittedName models/s.yml:1 "rides"
the same table name in another schema:
  models/rides.sql: "SELECT 1"
  models/s.yml: |
    name: raw.rides
    columns: [{name: id, type: INT}]
  expect: []
a renamed source leaves its default name free:
  models/a_b.sql: "SELECT 1"
  models/a/b.yml: |
    name: raw.t
    columns: [{name: id, type: INT}]
  expect: []
an empty part:
  models/a..b.sql: "SELECT 1"
  expect: InvalidName models/a..b.sql:1 rename
a nameless section:
  models/m.sql: |
    --- name: ---
    ---
    SELECT 1
  expect: InvalidName models/m.sql:1 rename
