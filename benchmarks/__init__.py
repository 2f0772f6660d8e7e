"""Whole-process benchmarks of smelt against dbt, on one generated project. Run `make bench`."""
