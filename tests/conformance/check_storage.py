"""How each engine lays tables out, and what its own planner makes of a day's run."""

import json
import re

import pytest

from smelt.runner import ledger
from tests.conformance.check_accidents import COUNTRIES, DAILY, FOLDED, started
from tests.conformance.mirror import Mirrored
from tests.runner.scenario import dated

ONE_DAY = "--start {5} --end {6}"
SEED = 'id,name,day,ratio\n1,"it\'s, \\N",2026-01-31,0.5\n2,,,\n'


def shown(played):
    printed = played.smelt(f"run --dry-run {ONE_DAY}").stdout
    return printed.partition("\n")[2].strip().removesuffix(";").split(";\n")


def test_a_dry_run_prints_what_is_executed(repo, warehouse):
    played = started(repo, warehouse, {"m.sql": DAILY})
    played.load(5)
    statements = shown(played)
    executed = played.smelt(f"run --verbose {ONE_DAY}")
    words = " ".join((executed.stdout + executed.stderr).split())
    assert len(statements) == {"postgres": 2, "trino": 1}[warehouse.name]
    assert all(" ".join(statement.split()) in words for statement in statements)


def test_postgres_reads_and_deletes_one_day_by_index(repo, postgres):
    played = Mirrored(repo, postgres)
    played.start({"m.sql": DAILY})
    played.push()
    postgres.sql(
        dated(
            "INSERT INTO sources_shop_orders (order_id, store_id, placed_at, order_date) SELECT n, "
            "n / 100 % 200, now(), DATE '{-90}' + n % 100 FROM generate_series(1, 40000) AS n;"
            "CREATE INDEX ON sources_shop_orders (order_date); ANALYZE sources_shop_orders"
        )
    )
    assert repo.smelt("run").exit_code == 0
    for statement, rows in zip(shown(played), [200, 400], strict=True):
        plan = "\n".join(line for (line,) in postgres.sql(f"EXPLAIN ANALYZE {statement}"))
        assert re.search(rf"Index Scan .* rows={rows} loops=1", plan) and "Seq Scan" not in plan, (
            plan
        )


def test_trino_reads_one_partition_of_the_source_and_of_the_table(repo, trino):
    played = Mirrored(repo, trino)
    played.start({"m.sql": DAILY})
    played.push()
    trino.sql("ALTER TABLE sources_shop_orders SET PROPERTIES partitioning = ARRAY['order_date']")
    played.play({"load": [0, 9], "run": ""})
    assert trino.sql('SELECT COUNT(*) FROM "m$partitions"') == [(10,)]
    [merge] = shown(played)
    [(plan,)] = trino.sql(f"EXPLAIN (TYPE IO, FORMAT JSON) {merge}")
    scans = json.loads(plan)["inputTableColumnInfos"]
    assert {scan["table"]["schemaTable"]["table"] for scan in scans} == {"m", "sources_shop_orders"}
    for scan in scans:
        [constraint] = scan["constraint"]["columnConstraints"]
        [limits] = constraint["domain"]["ranges"]
        assert limits["low"]["value"] == dated("{5}"), plan
        assert limits["high"]["value"] in (dated("{5}"), dated("{6}")), plan


def test_a_table_can_lose_or_change_its_clock(repo, warehouse):
    played = started(repo, warehouse, {"m.sql": DAILY})
    renamed = ["column: order_date", "column: day", "SELECT order_date", "SELECT order_date AS day"]
    played.play({"write": {"m.sql": renamed}, "run": ""})
    played.play({"load": 2, "run": ""})
    played.play({"write": {"m.sql": FOLDED}, "run": ""})
    played.play({"load": 3, "run": ""})


def test_a_seed_keeps_its_values(repo, warehouse):
    played = Mirrored(repo, warehouse)
    played.start({"s.csv": SEED, "v.sql": "SELECT id, name FROM smelt.s"})
    for text in (SEED, SEED.replace("0.5", "0.7"), SEED.replace("ratio", "share")):
        played.write({"s.csv": text})
        built = played.smelt("build")
        assert built.exit_code == 0, built.stdout + built.stderr
    assert warehouse.sql("SELECT * FROM v ORDER BY 1") == [(1, "it's, \\N"), (2, None)]
    assert str(warehouse.sql("SELECT max(day), max(share) > 0.4 FROM s")[0][0]) == "2026-01-31"


def test_checks_and_verify_show_what_is_wrong(repo, warehouse):
    tested = DAILY.replace(
        "refresh:", "columns: {store_id: {tests: [accepted_values: [1]]}}\nrefresh:"
    )
    played = started(repo, warehouse, {"m.sql": tested})
    checked = played.smelt("check")
    assert checked.exit_code and "store_id" in checked.stdout and "CheckFailed" in checked.stderr
    played.sql("UPDATE m SET revenue = -1 WHERE order_date = '{1}'")
    verified = played.smelt("verify")
    assert verified.exit_code and "differs from its SELECT in 1 partition" in verified.stderr


def test_postgres_merges_by_an_index_on_the_key(repo, postgres):
    played = started(repo, postgres, {"m.sql": FOLDED})
    staging, _, merge, *_ = shown(played)
    postgres.sql(f"{staging}; SET enable_seqscan = off")
    assert "store_id_key" in str(postgres.sql(f"EXPLAIN {merge}"))


@pytest.mark.parametrize("kind", ["table", "view"])
def test_views_and_grants_outlast_a_rebuild(repo, postgres, kind):
    played = started(repo, postgres, {"m.sql": COUNTRIES.replace("table", kind)})
    postgres.sql(
        "CREATE VIEW theirs AS SELECT country FROM m; GRANT SELECT ON m, theirs TO PUBLIC;"
        "CREATE MATERIALIZED VIEW above AS SELECT * FROM theirs"
    )
    for edit in (
        ["SELECT country", "SELECT upper(country) AS country"],
        ["SELECT", "SELECT 1 AS n,"],
    ):
        played.play({"write": {"m.sql": edit}, "run": ""})
        assert postgres.sql("TABLE theirs") == postgres.sql("SELECT country FROM m")
        allowed = "SELECT has_table_privilege('public', '{}', 'SELECT')"
        assert all(postgres.sql(allowed.format(name)) == [(True,)] for name in ("m", "theirs"))
        assert postgres.sql("TABLE above")
    dropping = {"m.sql": ["AS country", "AS land"]}
    played.play({"write": dropping, "run": "", "fails": "DependentView", "says": "theirs"})


def test_a_materialized_view_is_refreshed_when_its_input_changes(repo, postgres):
    kept = COUNTRIES.replace("materialization: table", "refresh: materialized_view")
    played = started(repo, postgres, {"m.sql": kept})
    identity = "SELECT oid, relkind FROM pg_class WHERE oid = 'm'::regclass"
    [first] = postgres.sql(identity)
    played.play({"run": "", "strategy": {"m": "up to date"}})
    played.play({"sql": "UPDATE customers SET country = 'moved'", "run": ""})
    assert postgres.sql(identity) == [first] and first[1] == "m"
    played.play({"write": {"m.sql": ["country", "email"]}, "run": ""})
    played.play({"write": {"m.sql": COUNTRIES}, "run": ""})
    assert postgres.sql(identity)[0][1] == "r"
    played.play({"write": {"m.sql": kept}, "run": ""})
    assert postgres.sql(identity)[0][1] == "m"


def test_a_swap_does_not_bring_back_a_revoked_grant(repo, postgres):
    postgres.sql(
        f"ALTER DEFAULT PRIVILEGES IN SCHEMA {postgres.schema} GRANT ALL ON TABLES TO PUBLIC"
    )
    played = started(repo, postgres, {"m.sql": COUNTRIES})
    postgres.sql("REVOKE ALL ON m FROM PUBLIC")
    played.play({"write": {"m.sql": ["country", "email"], "s.csv": "id\n1\n"}, "command": "build"})
    assert postgres.sql("SELECT has_table_privilege('public', 'm', 'SELECT')") == [(False,)]


def test_trinos_ledger_is_compacted(repo, trino, monkeypatch):
    played = started(repo, trino, {"m.sql": DAILY})
    played.play({"load": 2, "run": ""})
    monkeypatch.setattr(ledger, "_MOST_OUTDATED_ROWS", 1)
    played.play({"load": 3, "run": ""})
    assert trino.sql("SELECT version FROM _smelt_ledger ORDER BY 1") == [(3,), (4,), (5,)]
    played.play({"run": "", "strategy": {"m": "up to date"}})
