"""Random histories of a project and its data, and DuckDB as the judge of what each run stores.

world      the sources, how each is declared, and what may happen to its rows
shapes     a model of each kind, and the edits that it can undergo
histories  one seed's project and steps, as plain data
oracle     what each model should hold, by DuckDB alone
player     plays a history on any engine, and judges every run
faults     wrong rules to plant, to show that the judge can fail
processes  the command line in a process that meets with an accident
soak       one seed, or many: `python -m tests.histories.soak`
"""
