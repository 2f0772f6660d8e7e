columns:
  - {name: customer_id, type: INTEGER, nullable: false}
  - {name: kind, type: VARCHAR, nullable: false}
  - {name: city, type: VARCHAR}
mutation_profile: mutable_snapshot
unique_key: [customer_id, kind]
