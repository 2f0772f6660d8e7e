columns:
  - {name: code, type: VARCHAR, nullable: false}
  - {name: percent_off, type: INTEGER}
mutation_profile: mutable_snapshot
unique_key: [code]
