"""How long a page takes to open: `python -m tests.page.opening FILE`."""

import sys
from pathlib import Path
from statistics import median

from tests.page.browser import chromium

RUNS = 7
# Milliseconds since the navigation began, at the frame after the graph was painted.
PAINTED = """new Promise((done) =>
  requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now()))))"""


def seconds_to_open(browser, path):
    with browser.new_context() as context:
        tab = context.new_page()
        tab.goto(path.resolve().as_uri(), wait_until="commit")
        tab.wait_for_function("() => document.querySelector('.node')")
        return tab.evaluate(PAINTED) / 1000


if __name__ == "__main__":
    with chromium() as browser:
        times = [seconds_to_open(browser, Path(sys.argv[1])) for _ in range(RUNS)]
    print(f"median {median(times):.2f} s, slowest {max(times):.2f} s, of {RUNS}")
