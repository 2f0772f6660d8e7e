description: One row for each parcel. A large order ships in several.
name: raw.shipments
columns:
  - {name: order_id, type: BIGINT, nullable: false}
  - {name: parcel_no, type: INTEGER, nullable: false}
  - {name: carrier, type: VARCHAR, nullable: false}
mutation_profile: append_only
unique_key: [order_id, parcel_no]
