"""One seed's history: a project, and the steps that befall it. `player` says what steps mean."""

import random
import re
from dataclasses import replace

from smelt.workspace.workspace import Workspace
from tests.generated import projects
from tests.generated.sources import DAYS
from tests.histories import shapes
from tests.histories.world import World, window

_CONFIGS = ("",) * 8 + ("state: {warehouse_tables: none}\n", "probes: {cadence: off}\n")


def random_history(seed):
    """One in seven is of freely generated queries, and the rest of chosen shapes."""
    plot = _PLOTS[seed % len(_PLOTS)]
    retention = 3 if plot is _Author.as_rows_expire else None
    plot(author := _Author(random.Random(seed), retention, free=seed % 7 == 0))
    return [step for step in author.steps if step.get("sql", True)]


class _Author:
    def __init__(self, rng, retention, *, free):
        self._rng = rng
        self._free = free
        self._models = _free_chain(rng) if free else shapes.random_chain(rng)
        self._earlier = {}
        self._days = 0
        self._runs = [""]
        texts = "".join(_files(self._models).values())
        read = sorted(set(re.findall(r"smelt\.sources\.(\w+)", texts)))
        self._world = World(rng, read, retention)
        self._integers = [source.name == "batches" for source in self._world.clocked]
        self._seeded = "smelt.weights" in texts
        files = self._config() | self._weights() | _files(self._models)
        for source in self._world.sources:
            files |= self._world.declare(source)
        self.steps = [{"write": files}]
        for source in self._world.sources:
            self._sql(self._world.create(source))
            self._sql(not source.partition and self._world.load(source, count=6))

    def in_order(self):
        """Each day's rows arrive, and then that day is run."""
        while self._days < 7:
            first = self._days
            self._load()
            if self._rng.random() < 0.5:
                self._change_dimension()
            run = {"run": self._window(first, self._days), "complete": True}
            self.steps += [run | failure, run] if (failure := self._failure()) else [run]
        self.steps += [{"run": ""}]

    def as_rows_expire(self):
        """The sources drop their old partitions, and the oracle keeps them."""
        rng, world = self._rng, self._world
        while self._days < 8:
            first = self._days
            self._load()
            if rng.random() < 0.4:
                rng.choice([self._add_late_rows, self._change_dimension, self._edit])()
            today = DAYS[self._days - 1]
            flags = self._window(first - rng.choice([0, 0, 1]), self._days) * (rng.random() < 0.3)
            self.steps += [{"run": f"{flags} --today {today}"}, {"run": f"--today {today}"}]
            self.steps += [{"expire": world.expire(source, today)} for source in world.dated]

    def under_contracts(self):
        """Once the excuses are withdrawn, every table must equal its SELECT again."""
        for index, model in enumerate(self._models if not self._free else ()):
            self._replace(index, shapes.excused(self._rng, model))
        self.in_any_order()
        for index, model in enumerate(self._models if not self._free else ()):
            self._replace(index, replace(model, settings={}))
        self.steps.append({"run": ""})

    def in_any_order(self):
        rng = self._rng
        events = {self._load: 4, self._change: 6, self._change_dimension: 3, self._edit: 3}
        events |= {self._revert: 1}
        events |= {self._redeclare: 0.7, self._drop: 0.5, self._configure: 0.4, self._reseed: 0.5}
        # Leaving some kinds of event out of a history lets the others build on each other.
        events = {event: weight * rng.choice([0.05, 1, 1, 3]) for event, weight in events.items()}
        self._load()
        for _ in range(rng.randint(3, 7)):
            self._run()
            for event in rng.choices(list(events), events.values(), k=rng.randint(1, 3)):
                event()
        self.steps.append({"run": ""})

    def _run(self):
        rng, words = self._rng, []
        if rng.random() < 0.5:
            first = rng.randint(0, self._days)
            words.append(self._window(first, first + rng.choice([1, 1, 2, 5])))
            words += ["--rewrite"] * (bool(words[0]) and rng.random() < 0.15)
        if rng.random() < 0.2 and len(self.steps) > 8:
            words.append(f"--select {rng.choice(['', '+'])}{rng.choice(self._models).name}")
        if rng.random() < 0.2:
            words.append(f"--batch-size {rng.choice([1, 2, 7])}")
        if rng.random() < 0.03:
            words.append("--full-refresh")
        self._runs.append(rng.choice(self._runs) if rng.random() < 0.1 else " ".join(words).strip())
        self.steps.append({"run": self._runs[-1]} | self._failure())

    def _failure(self):
        write = self._rng.choice([self._rng.randint(1, 12), "_smelt_ledger"])
        return {"fail_write": write} if self._rng.random() < 0.2 else {}

    def _window(self, first, last):
        axes = set(self._integers)
        return window(first, last, integers=axes.pop()) if len(axes) == 1 else ""

    def _load(self):
        days = DAYS[self._days : self._days + self._rng.choice([1, 1, 2, 3])]
        self._days += len(days)
        for source in self._world.clocked if days else ():
            self._sql(self._world.load(source, days, 2 + 2 * len(days)))

    def _change(self):
        self._sql(self._world.change(self._rng.choice(self._world.sources), DAYS[: self._days + 1]))

    def _change_dimension(self):
        for source in self._world.dimensions:
            self._sql(self._world.change(source))

    def _add_late_rows(self):
        for source in self._world.clocked:
            self._sql(self._world.load(source, DAYS[max(0, self._days - 2) : self._days], 2))

    def _edit(self):
        index = self._rng.randrange(len(self._models))
        model = self._earlier[index] = self._models[index]
        if not self._free:
            self._replace(index, shapes.edited(self._rng, model))
        elif model.kind != "table":
            self._replace(index, replace(model, kind=self._rng.choice(["view", "table"])))

    def _revert(self):
        if self._earlier:
            self._replace(*self._earlier.popitem())

    def _replace(self, index, model):
        self._models[index] = model
        self.steps.append({"write": _files([model])})

    def _redeclare(self):
        self.steps.append({"write": self._world.declare(self._rng.choice(self._world.sources))})

    def _drop(self):
        name = self._rng.choice(self._models).name
        self.steps.append(
            {"drop": self._rng.choice([name, f"_smelt_state_{name}", "_smelt_ledger"])}
        )

    def _configure(self):
        self.steps.append({"write": self._config()})

    def _config(self):
        return {"smelt.yml": self._rng.choice(_CONFIGS)}

    def _reseed(self):
        self.steps += [{"write": self._weights()}] * self._seeded

    def _weights(self):
        rows = (f"{k},{self._rng.randint(1, 5)}\n" for k in self._rng.sample(range(1, 6), 3))
        return {"models/weights.csv": "k,n\n" + "".join(rows)} if self._seeded else {}

    def _sql(self, statement):
        self.steps.append({"sql": statement})


_PLOTS = (_Author.in_any_order,) * 6 + (_Author.in_order,) * 2
_PLOTS += (_Author.under_contracts, _Author.as_rows_expire)


def _files(models):
    texts = {}
    for model in models:
        is_shaped = isinstance(model, shapes.Model)
        texts |= {model.name: model.text} if is_shaped else _printed([model])
    return {f"models/{name}.sql": text for name, text in texts.items()}


def _printed(models):
    return projects.model_texts(models, style=0, compiled=True)


def _free_chain(rng):
    """Any queries that smelt plans, and whose rows their input decides."""
    return projects.random_models(rng, accept=lambda models: _is_settled(_printed(models)))


def _is_settled(texts):
    workspace = Workspace(projects.load(texts))
    profiles = [workspace[name].profile for name in texts]
    return all(
        profile
        and not any(refusal.stops_run for refusal in profile.refusals)
        and all(map(profile.is_comparable, profile.facts.columns))
        for profile in profiles
    )
