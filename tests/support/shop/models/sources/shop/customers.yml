columns:
  - {name: customer_id, type: INTEGER, nullable: false}
  - {name: email, type: VARCHAR}
  - {name: country, type: VARCHAR}
  - {name: referrer_id, type: INTEGER}
mutation_profile: mutable_snapshot
unique_key: [customer_id]
