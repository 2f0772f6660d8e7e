"""Commands seldom collect garbage, so an analysis must free what it made by itself."""

import gc

from benchmarks.dag import generate
from benchmarks.flavours import smelt_project, write
from smelt.project.loader import Project
from smelt.project.tree import DirectoryTree
from smelt.workspace.workspace import Workspace


def test_analysis_leaves_few_cycles_behind(tmp_path):
    dag = generate(40, seed=1)
    write(tmp_path, smelt_project(dag))
    project = Project(DirectoryTree(tmp_path))
    Workspace(project).prepare(project.entries)  # Libraries make some garbage on first use.
    workspace = Workspace(project)
    gc.collect()
    gc.disable()
    try:
        workspace.prepare(project.entries)
        assert gc.collect() < 2 * len(dag.models)  # The parser drops a node now and then.
    finally:
        gc.enable()
    assert all(workspace[model.name].profile for model in dag.models)
