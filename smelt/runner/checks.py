"""Running column tests and `smelt.check`s. Each is a query of which every row is a violation."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from smelt.analysis.query import quoted
from smelt.diagnostics import Diagnostic, SmeltError, did_you_mean
from smelt.engines import Session
from smelt.project.graph import reach
from smelt.runner.assertions import Assertion
from smelt.runner.deployment import Deployment
from smelt.runner.inventory import Inventory
from smelt.runner.proofs import Prover
from smelt.runner.results import Node, Outcome, Result, Tested, Verdict, failed
from smelt.runner.scheduler import Task, Watcher, schedule, traced_for
from smelt.statements import sql

_SAMPLE_ROWS = 5


def check_stored(
    deployment: Deployment, assertions: Sequence[Assertion], watcher: Watcher, jobs: int
) -> list[Result]:
    """`smelt check`, which writes nothing."""
    checker = Checker(deployment, assertions)
    results: dict[Node, Result] = {}
    with deployment.opened(read_only=True, trace=traced_for(watcher)) as inventory:
        engine = inventory.engine

        def check(assertion: Assertion) -> Result:
            if missing := checker.unbuilt(assertion, inventory):
                return not_built(assertion, missing)
            return checker.check(assertion, engine.session(), inventory.is_current)

        tasks = [Task(one.node, one.location, partial(check, one)) for one in assertions]
        schedule(tasks, results, watcher, jobs, engine.interrupt)
    return [results[assertion.node] for assertion in assertions]


class Checker:
    """Analyses and compiles when it is made, so that any thread may then `check`."""

    def __init__(self, deployment: Deployment, assertions: Collection[Assertion]) -> None:
        self._deployment = deployment
        checks = (assertion.name for assertion in assertions if not assertion.test)
        deployment.analyse(set(checks).union(*(a.reads for a in assertions)))
        self._queries = {assertion: self._violations(assertion) for assertion in assertions}
        prover = Prover(deployment)
        self._proven = {
            a
            for a in assertions
            if a.test and prover.proves(min(a.subjects), a.column, a.test.kind)
        }

    def unbuilt(self, assertion: Assertion, inventory: Inventory) -> list[str]:
        """Of what it names, and of the tables that it reads through views."""
        deployment, references = self._deployment, self._deployment.project.graph.references
        kept_as = deployment.materialization
        above = reach(assertion.reads, lambda n: () if kept_as(n) == "table" else references(n))
        needed = {name for name in above if kept_as(name) == "table"}
        needed |= {name for name in assertion.reads if kept_as(name) != "ephemeral"}
        return sorted(name for name in needed if not inventory.stored(name))

    def check(
        self, assertion: Assertion, session: Session, is_current: Callable[[str], bool]
    ) -> Result:
        node = assertion.node
        if assertion in self._proven and self._proof_applies(min(assertion.subjects), is_current):
            return Result(node, Outcome.SUCCESS, Tested(Verdict.PROVEN))
        query = self._queries[assertion]
        [(count,)] = session.rows(f"SELECT count(*) FROM (\n{query}\n)")
        if not count:
            return Result(node, Outcome.SUCCESS, Tested(Verdict.PASS))
        sample = _sample_rows(session, query)
        if not assertion.test and self._deployment.project.check(node.name).severity == "warn":
            return Result(node, Outcome.SUCCESS, Tested(Verdict.WARN, count, sample))
        message = f"{node.name} found {count} violation{'s' * (count > 1)}"
        problem = Diagnostic("CheckFailed", message, assertion.location)
        return failed(node, problem, detail=Tested(Verdict.FAIL, count, sample))

    def _proof_applies(self, model: str, is_current: Callable[[str], bool]) -> bool:
        """A proof is about the SQL, so it says nothing of a table that other SQL built."""
        return self._deployment.materialization(model) != "table" or is_current(model)

    def _violations(self, assertion: Assertion) -> str:
        test, column = assertion.test, quoted(assertion.column)
        if not test:
            return self._deployment.compiler.select(assertion.name)
        [model] = assertion.subjects
        rows = f"{self._rows_of(model)} AS tested"
        if test.not_null:
            return f"SELECT * FROM {rows} WHERE {column} IS NULL"
        if test.unique:
            groups = f"WHERE {column} IS NOT NULL GROUP BY 1 HAVING count(*) > 1"
            return f"SELECT {column}, count(*) AS copies FROM {rows} {groups}"
        if test.relationships:
            [parent] = assertion.reads - {model} or {model}
            field = f"parent.{quoted(self._field(parent, test.relationships.field, assertion))}"
            parents = f"SELECT 1 FROM {self._rows_of(parent)} AS parent"
            orphaned = f"NOT EXISTS ({parents} WHERE {field} = tested.{column})"
            return f"SELECT {column} FROM {rows} WHERE {column} IS NOT NULL AND {orphaned}"
        values = ", ".join(map(sql.text, test.accepted_values or ()))
        return f"SELECT {column} FROM {rows} WHERE {column} NOT IN ({values})"

    def _field(self, parent: str, written: str, assertion: Assertion) -> str:
        published = self._deployment.workspace[parent].published
        if not published or published.facts.column(written):
            return written
        message = f'the relationships test names "{written}", which {parent} does not have'
        remedy = did_you_mean(written, (column.name for column in published.facts.columns))
        raise SmeltError(
            Diagnostic("ColumnTestOnUnknownColumn", message, assertion.location, remedy)
        )

    def _rows_of(self, name: str) -> str:
        compiler = self._deployment.compiler
        if compiler.is_inline_seed(name):
            return f"({compiler.rows(name)})"
        is_table = self._deployment.materialization(name) == "table"
        return compiler.table(name) if is_table else f"({compiler.select(name)})"


def not_built(assertion: Assertion, missing: list[str]) -> Result:
    message = f"{assertion.name} reads {', '.join(missing)}, which the database does not have"
    problem = Diagnostic("CheckTargetNotBuilt", message, assertion.location, "run `smelt build`")
    return failed(assertion.node, problem)


def _sample_rows(session: Session, query: str) -> tuple[dict[str, str | None], ...]:
    """The first few distinct rows, as text, and the same ones every time."""
    names = session.column_names(query)
    texts = ", ".join(f"CAST({quoted(name)} AS VARCHAR)" for name in names)
    first = f"SELECT DISTINCT {texts} FROM (\n{query}\n) ORDER BY ALL LIMIT {_SAMPLE_ROWS}"
    return tuple(dict(zip(names, row, strict=True)) for row in session.rows(first))
