"""Plant a wrong rule in the runner, in memory only, and see whether a history catches it.

python -m tests.histories.faults
"""

import sys
from collections import Counter
from functools import partial
from itertools import islice

from tests.generated import faults
from tests.histories.player import InMemory
from tests.histories.soak import soak


def judge_histories(seeds):
    return list(islice(soak(seeds, InMemory(), Counter()), 1))


_Fault = partial(faults.Fault, judge=judge_histories)
FAULTS = {
    "footprint: a changed row affects the days that it reads, not those that read it": _Fault(
        "smelt.statements.ranges:footprint", "span.reversed()", "span"
    ),
    "combiner: a fold forgets the stored value when the new one is NULL": _Fault(
        "smelt.statements.groups:Groups.combined",
        "part.combined",
        'part.combined.replace(", {old}, {new})", ", {new})")',
    ),
    "transaction: the ledger is written after the data has committed": _Fault(
        "smelt.runner.model_run:ModelRun.commit",
        "    ledger.write(self.session, name, entry)",
        "ledger.write(self.session, name, entry)",
    ),
}

if __name__ == "__main__":
    sys.exit(faults.main(FAULTS))
