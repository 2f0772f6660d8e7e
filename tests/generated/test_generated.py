"""A quick slice of the soak. `python -m tests.generated.soak --show SEED` prints a finding."""

import pytest

from tests.generated.faults import FAULTS, first_catch
from tests.generated.soak import soak


@pytest.mark.parametrize("first", range(1, 120, 40))
def test_no_claim_is_false_and_no_rewrite_alarms(first):
    results = soak(range(first, first + 40))

    assert list(map(str, results.faults + results.misses + results.false_alarms)) == []
    # To claim nothing would pass too.
    counts = results.counts
    assert counts["queries with a gap"] < 0.02 * counts["queries"]
    assert counts["queries with a key"] > 0.45 * counts["queries"]
    assert counts["queries with a bounded reach"] > 0.2 * counts["queries"]
    assert counts["mutations that repeat rows"] > 0


def test_the_oracles_catch_a_planted_fault():
    fault = FAULTS["bound: a truncated time needs only the start of its period"]

    assert first_catch(fault).kind in ("false reach", "false footprint", "false time link")
