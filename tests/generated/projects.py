"""Chains of random models, as files that smelt can load."""

from dataclasses import dataclass, replace
from functools import cache

from smelt.analysis.binder import Binder
from smelt.analysis.sandbox import sandbox
from smelt.project.loader import Project
from smelt.workspace.workspace import Workspace
from tests.generated.printing import print_model
from tests.generated.queries import Queries
from tests.generated.sources import SOURCES
from tests.generated.syntax import Named, Select, SetOperation

BASE_FILES = {
    "smelt.yml": "name: generated\ntargets: {dev: {type: duckdb, database: generated.duckdb}}\n",
    **{f"models/sources/{source.name}.yml": source.yaml for source in SOURCES},
}
KINDS = ("view", "view", "ephemeral", "table", "partition", "partition", "key")

_shared_sandbox = cache(sandbox)
_SOURCES = [source.relation for source in SOURCES]


@dataclass(frozen=True)
class Model:
    name: str
    query: Select | SetOperation
    kind: str
    """A materialization, or the grain of an incremental table."""

    @property
    def relation(self):
        return Named(self.name, self.query.fields, self.query.key)

    @property
    def clock(self):
        return next((field.name for field in self.query.fields if field.clocked), None)

    @property
    def frontmatter(self):
        if self.kind == "key":
            return "---\nrefresh: incremental\ngrain: key\n---\n"
        if self.kind != "partition":
            return f"---\nmaterialization: {self.kind}\n---\n"
        series = (
            f"event_time_column: {self.clock}, partition_column: {self.clock}, granularity: day"
        )
        return f"---\nrefresh: incremental\ntimeseries: {{{series}}}\n---\n"


def random_models(rng, *, kinds=KINDS, lookups_only=False, accept=lambda models: True):
    """One to four models, each reading the one before. `accept` can turn the newest one down."""
    queries = Queries(rng, _SOURCES + _SOURCES[:2], lookups_only=lookups_only)
    models, length = [], rng.randint(1, 4)
    while len(models) < length:
        query = queries.query(reading=models[-1].relation if models else None)
        model = Model(f"m{len(models)}", query, rng.choice(kinds))
        if not {"key": query.key, "partition": model.clock}.get(model.kind, True):
            model = replace(model, kind="table")
        if accept([*models, model]):
            models.append(model)
            queries.relations.append(model.relation)
    return models


def model_texts(models, style, *, compiled=False):
    """Each model's file by name, upstream first, with any views that `style` splits off."""
    texts = {}
    for model in models:
        texts |= print_model(model.name, model.query, style, compiled=compiled)
        texts[model.name] = model.frontmatter + texts[model.name]
    return texts


def project_files(texts):
    return BASE_FILES | {f"models/{name}.sql": text for name, text in texts.items()}


def load(texts):
    return Project(MemoryTree(project_files(texts)))


def analysed(project):
    """A workspace that binds in a database it shares with others, as opening one is slow."""
    return Workspace(project, binder=Binder(_shared_sandbox))


class MemoryTree:
    def __init__(self, files):
        self._files = files

    def paths(self, folder=""):
        return sorted(path for path in self._files if not folder or path.startswith(f"{folder}/"))

    def read(self, path):
        if path not in self._files:
            raise FileNotFoundError(path)
        return self._files[path].encode()
