external_step:
  description: Loads the shop's CSV exports for the days of the run.
  produces:
    - smelt.sources.raw.books
    - smelt.sources.raw.customers
    - smelt.sources.raw.order_items
    - smelt.sources.raw.orders
    - smelt.sources.raw.refunds
    - smelt.sources.raw.shipments
  command: [python, scripts/load_exports.py, "{run_date}", "{run_end}"]
  cadence: '1 day'
