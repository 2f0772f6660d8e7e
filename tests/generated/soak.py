"""Generate projects from a range of seeds, and put every claim about them to the oracles.

python -m tests.generated.soak --queries 20000
python -m tests.generated.soak --show 17
"""

import argparse
import random
import re
import sys
import time
import traceback
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

import duckdb

from tests.generated import reviews
from tests.generated.claims import Claims
from tests.generated.mutations import mutations
from tests.generated.projects import analysed, load, model_texts, random_models
from tests.generated.warehouse import DuckDBCrashed, TooManyRows, Warehouse

MOST_FALSE_ALARMS = 0.01
MOST_MISSES = 0.02

# No false alarm: the fault is real, and a new model is checked in full.
_MOVED_FAULT = re.compile(
    r"\w+_part\d+: (Totals may inflate\. A row of [\w ,]+ can be counted|Rows may drop\. One NULL)"
)


class Finding(NamedTuple):
    seed: int
    kind: str
    detail: str
    texts: tuple[dict, ...] = ()
    """The versions of the project that show it."""

    def __str__(self):
        return f"seed {self.seed}: {self.kind}: {self.detail}"


@dataclass
class Results:
    counts: Counter = field(default_factory=Counter)
    claims: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)
    false_alarms: list = field(default_factory=list)
    misses: list = field(default_factory=list)
    """Mutations with no risk, of projects whose rows could repeat before. Any other is a fault."""

    @property
    def queries(self):
        return self.counts["queries"] + self.counts["rewritten queries"]

    @property
    def passed(self):
        return (
            not self.faults
            and len(self.false_alarms) <= MOST_FALSE_ALARMS * self.counts["rewrites"]
            and len(self.misses) <= MOST_MISSES * self.counts["mutations that repeat rows"]
        )


def soak(seeds, until=lambda results: False):
    results = Results()
    for seed in seeds:
        try:
            _Trial(seed, results).run()
        except DuckDBCrashed:
            results.counts["projects that crashed DuckDB"] += 1
        except Exception:
            results.faults.append(Finding(seed, "traceback", traceback.format_exc(limit=-3)))
        if until(results):
            break
    return results


class _Trial:
    """One seed's project, and then either a rewrite of it or a mutation."""

    def __init__(self, seed, results):
        self._seed = seed
        self._results = results
        self._rng = random.Random(seed)
        self._mutating = seed % 3 == 0
        self._warehouse = Warehouse(seed)
        self._lookups_only = seed % 6 == 0  # Then no join repeats rows before the mutation.
        self._models = random_models(self._rng, lookups_only=self._lookups_only, accept=self._runs)
        self._texts = model_texts(self._models, seed)
        self._project = load(self._texts)

    def run(self):
        workspace = analysed(self._project)
        for model in self._models:
            self._check(workspace, model)
        if self._mutating:
            self._mutate()
        else:
            self._rewrite()

    def _runs(self, models):
        """Whether DuckDB can run the newest model. Most that give no rows are turned down too."""
        try:
            self._warehouse.add(model_texts(models[-1:], self._seed, compiled=True))
        except (duckdb.Error, TooManyRows):
            self._results.counts["turned down by DuckDB, or too large"] += 1
            return False
        return len(self._warehouse.rows(models[-1].name)) > 1 or self._rng.random() < 0.25

    def _check(self, workspace, model):
        counts, derived = self._results.counts, workspace[model.name]
        counts["queries"] += 1
        if derived.gap:
            counts["queries with a gap"] += 1
            counts[f"queries with a gap: {derived.gap}"] += 1
        if derived.errors:
            self._fault("valid SQL called broken", f"{model.name}: {derived.errors[0].message}")
        if not derived.profile:
            return
        claims = Claims(workspace, self._warehouse, model.name, self._rng, model.query.fields)
        kinds = self._judge(model, self._texts, [*claims.of_rows(), *claims.of_changes()])
        counts["queries with a key"] += "key" in kinds
        counts["queries with a bounded reach"] += "reach" in kinds
        counts["queries with no claim"] += not kinds

    def _judge(self, model, texts, claims):
        for kind, what, holds in claims:
            self._results.claims[kind] += 1
            if not holds:
                self._fault(f"false {kind}", f"{model.name} {what}", texts)
        return {kind for kind, _, _ in claims}

    def _rewrite(self):
        counts, texts = self._results.counts, model_texts(self._models, style=-self._seed)
        project = load(texts)
        alarms = reviews.alarms(self._project, project)
        if alarms and not self._is_runnable(texts):
            return  # DuckDB implements some spellings and not others.
        counts["rewrites"] += 1
        if alarms and all(map(_MOVED_FAULT.match, alarms)):
            counts["rewrites that move an inflated sum or a NOT IN to a new view"] += 1
        elif alarms:
            finding = Finding(self._seed, "false alarm", alarms[0], (self._texts, texts))
            self._results.false_alarms.append(finding)
        workspace = analysed(project)
        for model in self._models:
            if workspace[model.name].profile:  # Its rows are those of the first spelling.
                counts["rewritten queries"] += 1
                claims = Claims(
                    workspace, self._warehouse, model.name, self._rng, model.query.fields
                )
                self._judge(model, texts, list(claims.of_rows()))

    def _is_runnable(self, texts):
        try:
            Warehouse(self._seed, "edited").add(texts)
        except duckdb.Error:
            return False
        return True

    def _mutate(self):
        index = self._rng.randrange(len(self._models))
        *upstream, model = self._models[: index + 1]
        edits = list(mutations(model.query, self._rng))
        if not edits:
            return
        name, query = self._rng.choice(edits)
        edited = [*upstream, replace(model, query=query)]
        try:
            after = Warehouse(self._seed, "edited").add(
                model_texts(edited, self._seed, compiled=True)
            )
        except (duckdb.Error, TooManyRows):
            return
        rows = self._warehouse.rows(model.name), after.rows(model.name)
        if reviews.repeats_or_inflates(model.query, *rows):
            self._results.counts["mutations that repeat rows"] += 1
            old, new = (model_texts(models, self._seed) for models in ([*upstream, model], edited))
            if not reviews.risks(load(old), load(new)):
                found = self._results.faults if self._lookups_only else self._results.misses
                found.append(
                    Finding(self._seed, "missed repeat", f"{model.name}: {name}", (old, new))
                )

    def _fault(self, kind, detail, *texts):
        self._results.faults.append(Finding(self._seed, kind, detail, texts or (self._texts,)))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--queries", type=int, default=20_000, help="stop after this many")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--show", type=int, nargs="+", metavar="SEED", help="print what one finds")
    options = parser.parse_args()
    printed = set()

    def report_until_enough(results):
        for finding in results.faults + results.misses + results.false_alarms:
            if finding[:3] not in printed:
                printed.add(finding[:3])
                print(finding, flush=True)
                for texts in finding.texts if options.show else ():
                    print(*(f"-- {name}\n{text}" for name, text in texts.items()), "", sep="\n")
        return results.queries >= options.queries

    results = soak(options.show or count(options.first_seed), report_until_enough)
    figures = {
        **dict(sorted(results.counts.items())),
        **{f"claims: {kind}": number for kind, number in sorted(results.claims.items())},
        "false claims, missed repeats and tracebacks": len(results.faults),
        "missed repeats where rows could repeat before": len(results.misses),
        "false alarms": len(results.false_alarms),
        "CPU seconds": round(time.process_time()),
    }
    for name, number in figures.items() if not options.show else ():
        print(f"{number:>9,}  {name}")
    return 0 if results.passed else 1


if __name__ == "__main__":
    sys.exit(main())
