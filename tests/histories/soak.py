"""Play the histories of a range of seeds.

python -m tests.histories.soak --histories 1000
python -m tests.histories.soak --show 17
"""

import argparse
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import yaml

from tests.histories.histories import random_history
from tests.histories.player import InMemory, Wrong, play


class Finding(NamedTuple):
    seed: int
    detail: str

    def __str__(self):
        return f"seed {self.seed}: {self.detail}"


def soak(seeds, warehouse, counts):
    """Gives each fault as it is found, and adds what the runs did to `counts`."""
    for seed in seeds:
        counts["histories"] += 1
        if fault := attempt(random_history(seed), warehouse, counts):
            yield Finding(seed, fault)


def attempt(steps, warehouse, counts):
    """What went wrong, if anything."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            counts += play(steps, warehouse, Path(folder))
        except Wrong as wrong:
            return str(wrong)
        except Exception:
            return f"traceback: {traceback.format_exc(limit=-3)}"
    return None


def shrunk(steps, warehouse):
    """The history without the steps that its fault does not need."""
    fault = attempt(steps, warehouse, Counter())
    for index in reversed(range(1, len(steps)) if fault else ()):
        fewer = steps[:index] + steps[index + 1 :]
        if steps[index].get("complete") or steps[index].get("sql", "").startswith("CREATE"):
            continue
        if (other := attempt(fewer, warehouse, Counter())) and other[:14] == fault[:14]:
            steps, fault = fewer, other
    return steps, fault


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--histories", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--show", type=int, nargs="+", metavar="SEED", help="print it, shrunk")
    options, warehouse = parser.parse_args(), InMemory()
    for seed in options.show or ():
        steps, fault = shrunk(random_history(seed), warehouse)
        print(f"# seed {seed}: {fault}\n{yaml.dump(steps, Dumper=_Dumper, width=200)}")
    if options.show:
        return 0
    seeds = range(options.first_seed, options.first_seed + options.histories)
    counts, faults = Counter(), 0
    for finding in soak(seeds, warehouse, counts):
        faults += 1
        print(finding, flush=True)
    figures = {**dict(sorted(counts.items())), "faults": faults}
    for name, number in (*figures.items(), ("CPU seconds", round(time.process_time()))):
        print(f"{number:>9,}  {name}")
    return 1 if faults else 0


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag, value, style=None):
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


if __name__ == "__main__":
    sys.exit(main())
