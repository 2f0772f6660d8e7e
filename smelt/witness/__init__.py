"""Show a finding on real rows: search for a tiny input, and run both versions of the SQL on it.

search      which stories get a witness, and the search for one
evidence    what two results must show to bear a story out
inputs      random rows that honour the sources' declarations
values      the values that those rows are drawn from
experiment  both versions of a model, set up over the same tables
chamber     the process that runs the SQL, which can be capped and killed
worker      what that process does
"""
