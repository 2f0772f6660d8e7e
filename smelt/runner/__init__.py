"""Bringing a warehouse up to date with a project.

A run      deployment, selection, agenda, then run, which hands its parts to the scheduler.
           Around it: lock, preflight, retries, resume, results and manifest
Its parts  steps; seeds; assertions, proofs and checks; and for models, builder
A model    model_run holds its one way to write. whole_models, incremental and self_reading decide
           what: changes (by layouts, stamps and redefinitions) finds what moved in its inputs,
           work turns that into actions, and guards, probes and isolation may forbid them
The state  inventory: the target's tables, and the ledger of their records and coverage
Reading    status, verify (with comparable), and unit_tests, which needs no warehouse
"""
