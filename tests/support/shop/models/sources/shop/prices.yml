description: A product's price from a day onward.
columns:
  - {name: product_id, type: INTEGER, nullable: false}
  - {name: valid_from, type: DATE, nullable: false}
  - {name: price, type: "DECIMAL(10,2)", nullable: false}
mutation_profile: mutable_snapshot
unique_key: [product_id, valid_from]
