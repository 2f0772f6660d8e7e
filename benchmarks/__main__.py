"""Benchmark smelt against dbt on a generated project, and print Markdown tables."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from benchmarks import editor, postgres, review, runs, shapes, sizes
from benchmarks.dag import SMALLEST, generate
from benchmarks.tools import ROOT, install

# Each suite, and the number of models it runs on by default.
SUITES = {
    "review": (review.benchmark, 2000),
    "sizes": (sizes.benchmark, 2000),
    "shapes": (shapes.benchmark, 2000),
    "editor": (editor.benchmark, 2000),
    "run": (runs.against_peers, 200),
    "history": (runs.against_history, 200),
}
ON_A_SERVER = {"postgres": (postgres.against_dbt, 200)}


def main() -> None:
    args = _arguments()
    tools = install(args.dbt_env)
    machine = f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"
    for name in args.suite or SUITES:
        benchmark, default_size = (SUITES | ON_A_SERVER)[name]
        dag = generate(args.models or default_size, args.seed)
        print(f"\n{name}: {len(dag.models)} models, median of {args.repeats}; {machine}\n")
        with tempfile.TemporaryDirectory(prefix="smelt-bench-") as scratch:
            print(benchmark(dag, tools, Path(scratch), args.repeats))


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--suite",
        choices=SUITES | ON_A_SERVER,
        action="append",
        help="default: all that need no server",
    )
    parser.add_argument("--models", type=int, help="default: each suite's own size")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--dbt-env",
        type=Path,
        default=ROOT / "build/dbt",
        help="the virtual environment for dbt, created if absent (default: build/dbt)",
    )
    args = parser.parse_args()
    if args.repeats < 1 or (args.models is not None and args.models < SMALLEST):
        parser.error(f"needs at least 1 repeat and {SMALLEST} models")
    return args


if __name__ == "__main__":
    main()
