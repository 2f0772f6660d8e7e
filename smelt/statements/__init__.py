"""A plan and a region, turned into SQL. Pure: `--show-sql` prints what a run executes."""
