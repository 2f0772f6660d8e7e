description: Accounts as they stand today.
name: raw.customers
columns:
  - {name: customer_id, type: INTEGER, nullable: false}
  - {name: country, type: VARCHAR}
  - {name: joined_on, type: DATE, nullable: false}
mutation_profile: mutable_snapshot
unique_key: [customer_id]
