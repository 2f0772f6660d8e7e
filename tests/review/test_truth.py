"""Each case's SQL binds, and does to real rows what the case says it does."""

import random
import shutil
from functools import cache

import duckdb

from tests.review.catalogue import every_plain_case
from tests.support.reference import create_models, create_source, expected, read_sources, rows_of
from tests.support.repo import SHOP, write_files
from tests.support.rows import random_rows

SEEDS = range(3)


@every_plain_case
def test_duckdb_agrees_with_the_case(case, tmp_path):
    project = shutil.copytree(SHOP, tmp_path / "shop")
    truth = dict(case.truth)
    broken_before, broken_after = truth.pop("was_broken", []), truth.pop("broken", [])

    write_files(project / "models", case.before)
    before = _observe(project, truth, broken_before)
    write_files(project / "models", case.after)
    after = _observe(project, truth, broken_after)

    for claim in truth:
        assert CLAIMS[claim](before[claim], after[claim]), f"no data shows: {claim}"


def _repeats(samples):
    return any(count > 1 for rows in samples for count in rows.values())


CLAIMS = {
    "same": lambda before, after: before == after and any(before),
    "differs": lambda before, after: before != after,
    "unique": lambda before, after: not _repeats(before) and not _repeats(after) and any(after),
    "duplicates": lambda before, after: not _repeats(before) and _repeats(after),
}


def _observe(project, claims, broken):
    """For each claim, the rows it is about, once a seed."""
    samples = {claim: [] for claim in claims}
    sources = read_sources(project)
    for seed in SEEDS if claims else SEEDS[:1]:
        db = _database(sources, seed)
        errors = create_models(db, project)
        assert sorted(errors) == sorted(broken), errors
        for claim, subject in claims.items():
            model, *columns = [subject, "*"] if isinstance(subject, str) else subject
            samples[claim].append(rows_of(db, expected(model), columns))
    return samples


@cache
def _database(sources, seed):
    db = duckdb.connect(config={"threads": 1})
    for source in sources:
        create_source(db, source, random_rows(source, random.Random(f"{seed} {source.name}")))
    return db
