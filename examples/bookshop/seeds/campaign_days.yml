description: Days on which the shop ran a campaign.
columns:
  - {name: day, type: DATE, nullable: false}
  - {name: campaign, type: VARCHAR, nullable: false}
