empty file:
  seeds/s.csv: ""
  expect: MalformedSeed seeds/s.csv:1 no header
short row:
  seeds/s.csv: |
    a,b
    1,2

    3
  expect: MalformedSeed seeds/s.csv:4 1 cell(s)
a title above the header:
  seeds/s.csv: |
    Prices
    a,b
    1,2
  expect: MalformedSeed seeds/s.csv:2 no title
repeated name:
  seeds/s.csv: |
    a,A
    1,2
  expect: MalformedSeed seeds/s.csv:1 repeats
nameless column:
  seeds/s.csv: |
    ,a
    1,2
  expect: MalformedSeed seeds/s.csv:1 has no name
unclosed quote:
  seeds/s.csv: |
    a,b
    1,"x
    2,y
  expect: MalformedSeed seeds/s.csv:2 invalid CSV
an LFS pointer:
  seeds/s.csv: |
    version https://git-lfs.github.com/spec/v1
    size 1
  expect: MalformedSeed seeds/s.csv:1 git lfs
a sidecar cannot rename:
  seeds/s.csv: |
    a
    1
  seeds/s.yml: "name: raw.s"
  expect: MalformedSeed seeds/s.yml:1 named by its file
a column not in the header:
  seeds/s.csv: |
    day
    1
  seeds/s.yml: "columns: [{name: dya}]"
  expect: MalformedSeed seeds/s.yml:1 did you mean "day"
a column not in the sidecar:
  seeds/s.csv: |
    a,b
    1,2
  seeds/s.yml: "columns: [{name: a}]"
  expect: MalformedSeed seeds/s.yml:1 leaves out b
a fraction as an integer:
  seeds/s.csv: |
    a
    1
    1.6
  seeds/s.yml: "columns: [{name: a, type: INT}]"
  expect: MalformedSeed seeds/s.csv:3 "1.6" in a does not fit INTEGER
too many decimals:
  seeds/s.csv: |
    a
    1.255
  seeds/s.yml: "columns: [{name: a, type: 'DECIMAL(4,2)'}]"
  expect: MalformedSeed seeds/s.csv:2 does not fit
no such day:
  seeds/s.csv: |
    a
    2026-02-30
  seeds/s.yml: "columns: [{name: a, type: DATE}]"
  expect: MalformedSeed seeds/s.csv:2 does not fit DATE
a forbidden NULL:
  seeds/s.csv: |
    a,b
    1,2
    ,3
  seeds/s.yml: "columns: [{name: a, nullable: false}, {name: b}]"
  expect: MalformedSeed seeds/s.csv:3 nullable
decimal commas stay text:
  seeds/s.csv: |
    a;b
    1;2,5
  expect: MalformedSeed seeds/s.csv:2 warning
local dates stay text:
  seeds/s.csv: |
    a
    01/02/2026
  expect: MalformedSeed seeds/s.csv:2 no plain date
one word among numbers:
  seeds/s.csv: |
    a
    1
    n/a
    3
  expect: MalformedSeed seeds/s.csv:3 "n/a" is no plain number
declared text is not questioned:
  seeds/s.csv: |
    a
    01/02/2026
  seeds/s.yml: "columns: [{name: a, type: TEXT}]"
  expect: []
grouped thousands stay text:
  seeds/s.csv: "a;b\n1;1.234,50\n"
  expect: MalformedSeed seeds/s.csv:2 no plain number
