from datetime import date
from decimal import Decimal

import pytest

from tests.runner.cafe import Cafe, labels, table

MENU = 'code,drink,price,since\n007,tea,1.50,2026-01-31\n010,"a ""flat"",\nwhite",,2026-02-01\n'
ROWS = [
    ("007", "tea", Decimal("1.50"), date(2026, 1, 31)),
    ("010", 'a "flat",\nwhite', None, date(2026, 2, 1)),
]


@pytest.fixture
def cafe(tmp_path):
    return Cafe.open(tmp_path, {"seeds/menu.csv": MENU}, drinks=table("FROM smelt.seeds.menu"))


@pytest.mark.parametrize(
    "saved", [MENU, "\ufeff" + MENU.replace("\n", "\r\n"), MENU.replace("31\n", "31\n\n,,,\n")]
)
def test_values_arrive_as_written(cafe, saved):
    cafe.write({"seeds/menu.csv": saved})
    cafe.ok("seed")
    assert cafe.sql("FROM seeds_menu") == ROWS


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a\n", []),
        ("a;b\nNULL;it's\n", [("NULL", "it's")]),
        (f"a\n{'x' * 2**22}\n", [("x" * 2**22,)]),
    ],
    ids=["empty", "semicolons", "long"],
)
def test_odd_files_load(cafe, text, rows):
    cafe.write({"seeds/odd.csv": text})
    cafe.ok("seed", "-s", "odd")
    assert (cafe.sql("FROM seeds_odd"), cafe.tables()) == (rows, {"seeds_odd"})


def test_only_a_changed_seed_is_reloaded_and_then_its_readers_follow(cafe):
    cafe.ok("build")
    assert set(labels(cafe.ok("build")).values()) == {"current"}
    cafe.write({"seeds/menu.csv": ["tea", "chai"]})
    assert "StaleSeed" in cafe.ok("run").stderr
    assert labels(cafe.ok("build", "-s", "drinks")) == {"seeds.menu": "ok", "drinks": "ok"}
    assert cafe.sql("SELECT drink FROM drinks LIMIT 1") == [("chai",)]


def test_run_loads_no_seed(cafe):
    result = cafe.smelt("run")
    assert (result.exit_code, cafe.tables()) == (1, set())
    assert "smelt seed" in result.stderr


@pytest.mark.parametrize("type_", ["INTEGER", "UUID"])
def test_a_bad_value_names_its_place_and_the_old_rows_stay(cafe, type_):
    cafe.write({"seeds/ids.csv": "id\nold\n"})
    cafe.ok("seed")
    sidecar = f"columns: [{{name: id, type: {type_}}}]"
    cafe.write({"seeds/ids.csv": "id\n\n1.6\n", "seeds/ids.yml": sidecar})
    result = cafe.smelt("seed")
    assert result.exit_code == 1
    assert f'seeds/ids.csv:3: "1.6" in id does not fit {type_}' in result.stderr
    assert cafe.sql("FROM seeds_ids") == [("old",)]


def test_someone_elses_table_is_replaced_only_when_asked(cafe):
    cafe.sql("CREATE TABLE seeds_menu AS SELECT 'precious' AS a")
    result = cafe.smelt("build")
    assert labels(result) == {"seeds.menu": "FAILED", "drinks": "skipped"}
    assert cafe.sql("FROM seeds_menu") == [("precious",)]
    cafe.ok("seed", "--full-refresh")
    assert cafe.sql("FROM seeds_menu") == ROWS


def test_an_ephemeral_seed_gets_no_table(cafe):
    cafe.write({"seeds/menu.yml": "materialization: ephemeral"})
    cafe.ok("build")
    assert (cafe.tables(), cafe.sql("FROM drinks")) == ({"drinks"}, ROWS)


def test_a_source_is_no_seed(cafe):
    result = cafe.smelt("seed", "-s", "sales")
    assert result.exit_code == 2
    assert "sales is a source" in result.stderr
