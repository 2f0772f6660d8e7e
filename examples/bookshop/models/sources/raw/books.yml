description: The catalogue as it stands today.
name: raw.books
columns:
  - {name: book_id, type: INTEGER, nullable: false}
  - {name: title, type: VARCHAR, nullable: false}
  - {name: genre, type: VARCHAR, nullable: false}
mutation_profile: mutable_snapshot
unique_key: [book_id]
