"""Random projects, and DuckDB as the judge of all that smelt says of them.

sources    the tables that every project reads, and their rows
syntax     a query as a tree
terms      random expressions
queries    random queries
printing   a tree as SQL, in any of its equivalent spellings
mutations  edits that can repeat rows
projects   chains of models, as files that smelt can load
warehouse  a project's rows, whole or with some input left out
claims     each fact against the rows
reviews    the diff against the rows
faults     wrong rules to plant, to show that the oracles can fail
soak       one seed, or many: `python -m tests.generated.soak`
"""
