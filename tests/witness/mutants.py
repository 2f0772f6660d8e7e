"""How often a generated edit that DuckDB shows to repeat rows gets a witness.

python -m tests.witness.mutants FIRST LAST
"""

import random
import sys
from dataclasses import replace

import duckdb

from smelt.witness.search import with_witnesses
from tests.diff.projects import diff
from tests.generated.mutations import mutations
from tests.generated.projects import model_texts, project_files, random_models
from tests.generated.reviews import repeats_or_inflates
from tests.generated.warehouse import TooManyRows, Warehouse


def witnessed(seed, seconds):
    """None if the seed gives no such edit."""
    rng, warehouse = random.Random(seed), Warehouse(seed)

    def runs(models):
        return _runs(warehouse, models[-1:], seed) and warehouse.rows(models[-1].name)

    *upstream, model = models = random_models(rng, lookups_only=True, accept=runs)
    edits = list(mutations(model.query, rng))
    rng.shuffle(edits)
    for _, query in edits[:2]:
        edited, after = [*upstream, replace(model, query=query)], Warehouse(seed, "edited")
        if _runs(after, edited, seed) and repeats_or_inflates(
            model.query, warehouse.rows(model.name), after.rows(model.name)
        ):
            report = diff(*(project_files(model_texts(one, seed)) for one in (models, edited)))
            return any(story.witness for _, story in with_witnesses(report, seconds).findings())
    return None


def _runs(warehouse, models, seed):
    try:
        return warehouse.add(model_texts(models, seed, compiled=True))
    except (duckdb.Error, TooManyRows):
        return None


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]), int(sys.argv[2]) + 1)
    outcomes = {seed: found for seed in seeds if (found := witnessed(seed, 2)) is not None}
    print("none for seeds", *(seed for seed, found in outcomes.items() if not found))
    print(f"{sum(outcomes.values())} of {len(outcomes)}")
