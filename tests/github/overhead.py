"""Print what `smelt ci` adds to the diff: python -m tests.github.overhead"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.github.actions import FAN_OUT, MODELS, Actions
from tests.github.stand_in import StandIn

ROUNDS = 11


def measure(shifted, scratch, github):
    readers = {f"models/m{n}.sql": "SELECT * FROM smelt.sales\n" for n in range(shifted - 2)}
    job = Actions.create(scratch, github, models=MODELS | readers).pull_request(FAN_OUT)
    diff = [sys.executable, "-I", "-m", "smelt", "explain", "--diff", "HEAD^1"]
    diff += ["--impact", "--witness"]  # As `smelt ci` has them on.
    pairs = []
    for _ in range(ROUNDS):
        github.comments.clear()
        pairs.append((seconds(lambda: job.run(diff)), seconds(job.ci)))
    alone = statistics.median(diff for diff, _ in pairs)
    added = statistics.median(ci - diff for diff, ci in pairs)
    print(f"{shifted:>5} models shifted: the diff takes {alone:.2f} s, and ci adds {added:.2f} s")


def seconds(run):
    started = time.perf_counter()
    assert run().exit_code == 0
    return time.perf_counter() - started


if __name__ == "__main__":
    for count in (2, 1000):
        with tempfile.TemporaryDirectory() as folder, StandIn() as stand_in:
            measure(count, Path(folder), stand_in)
