"""Commands seldom collect garbage, so an analysis must free what it made by itself."""

import gc

from benchmarks.dag import generate
from benchmarks.flavours import smelt_project
from smelt.workspace.workspace import Workspace
from tests.generated.projects import load


def test_analysis_leaves_no_cycles_behind():
    project = load(smelt_project(generate(40, seed=1)))
    Workspace(project).prepare(project.entries)  # Libraries make some garbage on first use.
    workspace = Workspace(project)
    gc.collect()
    gc.disable()
    try:
        workspace.prepare(project.entries)
        assert gc.collect() == 0
    finally:
        gc.enable()
