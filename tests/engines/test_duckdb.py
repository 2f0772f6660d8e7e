import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from smelt.diagnostics import SmeltError
from smelt.engines import EngineError, Stored, connect
from smelt.project.targets import Target


def target(**keys):
    return Target.model_validate({"type": "duckdb", "database": "target/dev.duckdb", **keys})


def test_statements_report_the_rows_they_affect(tmp_path):
    seen = []
    with connect(tmp_path, target(), trace=seen.append) as engine:
        session = engine.session()
        assert session.execute("CREATE TABLE t AS FROM range(3)") == 3
        assert session.execute("DELETE FROM t WHERE range > 0") == 2
        assert session.execute("CREATE VIEW v AS FROM t") == 0
        assert session.rows("FROM v") == [(0,)]
    assert seen[-1] == "FROM v"


def test_a_failed_transaction_leaves_nothing(tmp_path):
    with connect(tmp_path, target()) as engine:
        session = engine.session()
        with pytest.raises(EngineError, match="no good") as raised, session.transaction():
            session.execute("CREATE TABLE t (a INT)")
            session.rows("SELECT error('no good')")
        assert "\n" not in str(raised.value)
        assert engine.catalog() == {}


def test_the_catalog_ignores_case_and_keeps_column_order(tmp_path):
    with connect(tmp_path, target()) as engine:
        engine.create_schema("Raw")
        engine.session().execute("CREATE TABLE raw.Rides (z INT, Fare DOUBLE)")
        engine.session().execute("COMMENT ON TABLE raw.rides IS 'mine'")
        engine.session().execute("CREATE VIEW v AS SELECT 'x' AS a")
    with connect(tmp_path, target(), read_only=True) as engine:
        catalog = engine.catalog()
    assert catalog["raw", "rides"] == catalog["dev", "raw", "rides"]
    assert catalog["raw", "rides"].comment == "mine"
    assert list(catalog["raw", "rides"].columns.items()) == [("z", "INTEGER"), ("Fare", "DOUBLE")]
    assert catalog["main", "v"] == Stored("view", None, {"a": "VARCHAR"})


@pytest.mark.parametrize("schema", ["shop", "main"])
def test_a_schema_may_be_named_like_the_file(tmp_path, schema):
    with duckdb.connect(tmp_path / "shop.duckdb") as existing:
        existing.execute("CREATE SCHEMA shop" if schema == "main" else "SELECT 1")
    with connect(tmp_path, target(database="shop.duckdb", schema=schema)) as engine:
        engine.create_schema("shop")
        engine.session().execute("CREATE TABLE shop.t AS SELECT 1 AS a")
    with connect(tmp_path, target(database="shop.duckdb"), read_only=True) as engine:
        assert engine.session().rows("FROM shop.t") == [(1,)]
        assert ("shop", "t") in engine.catalog()


def test_every_thread_has_the_settings_and_utc(tmp_path):
    settings = {"default_null_order": "nulls_first", "TimeZone": "Asia/Tokyo"}
    query = "SELECT lower(current_setting('default_null_order')), current_setting('TimeZone')"
    with connect(tmp_path, target(settings=settings)) as engine, ThreadPoolExecutor() as pool:
        assert pool.submit(lambda: engine.session().rows(query)).result() == [
            ("nulls_first", "UTC")
        ]


def test_a_refused_setting_is_named_without_its_value(tmp_path):
    bad = target(settings={"memory_limit": "hunter2"})
    with pytest.raises(EngineError, match="memory_limit") as raised, connect(tmp_path, bad):
        pass
    assert "hunter2" not in str(raised.value)


def test_files_are_read_from_the_project_root(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/a.csv").write_text("a\nours\n")
    (tmp_path / "a.csv").write_text("a\ntheirs\n")
    monkeypatch.chdir(tmp_path)
    with connect(tmp_path / "project", target()) as engine:
        assert engine.session().rows("FROM read_csv('a.csv', header = true)") == [("ours",)]


def test_reading_creates_no_database(tmp_path):
    with connect(tmp_path, target(), read_only=True) as engine:
        assert engine.catalog() == {}
    assert list(tmp_path.iterdir()) == []


def test_a_locked_file_names_its_holder(tmp_path):
    hold = "import duckdb; kept = duckdb.connect('dev.duckdb'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold], cwd=tmp_path, **pipes) as holder:
        holder.stdout.readline()
        with (
            pytest.raises(EngineError, match=f"DatabaseLocked.*process {holder.pid}"),
            connect(tmp_path, target(database="dev.duckdb")),
        ):
            pass
        holder.communicate(b"\n")


def test_an_interrupt_stops_a_statement_and_those_after_it(tmp_path):
    with connect(tmp_path, target()) as engine:
        threading.Timer(0.1, engine.interrupt).start()
        with pytest.raises(EngineError):
            engine.session().rows("SELECT sum(hash(range)) FROM range(100_000_000_000)")
        with pytest.raises(EngineError, match="Interrupted"):
            engine.session().rows("SELECT 1")


def test_another_type_of_target_is_an_error(tmp_path):
    with pytest.raises(SmeltError, match="cannot run on a spark target"):
        connect(tmp_path, Target.model_validate({"type": "spark"}))
    with pytest.raises(SmeltError, match="local file"):
        connect(tmp_path, target(database=":memory:"))


def test_half_of_the_memory_is_left_to_others_unless_a_setting_says_otherwise(tmp_path):
    limit = "SELECT parse_formatted_bytes(current_setting('memory_limit'))"
    [(four_fifths,)] = duckdb.connect().execute(limit).fetchall()
    with connect(tmp_path, target()) as engine:
        assert engine.session().rows(limit) == [(pytest.approx(four_fifths * 5 / 8, rel=0.1),)]
    with connect(tmp_path, target(settings={"max_memory": "1GiB"})) as engine:
        assert engine.session().rows(limit) == [(2**30,)]


def test_what_outgrows_the_memory_spills_beside_the_database(tmp_path):
    with connect(tmp_path, target(settings={"memory_limit": "20MB", "threads": "1"})) as engine:
        engine.session().execute("CREATE TEMP TABLE t AS FROM range(4_000_000)")
        assert any((tmp_path / "target/.smelt-duckdb-tmp").iterdir())
    assert [path.name for path in (tmp_path / "target").iterdir()] == ["dev.duckdb"]
