"""A witness is small, honours the declarations, and gives the same rows in DuckDB alone."""

import json
from collections import Counter

import duckdb
import pytest

from tests.render.reports import Page
from tests.review.catalogue import CASES
from tests.support.reference import create_models, create_source, expected, read_sources
from tests.support.repo import write_files
from tests.witness.mutants import witnessed

# Generous, so that a busy machine finds what an idle one does.
WITNESS = ("explain", "--diff", "--witness", "--witness-seconds", "30")
ORDERS = "SELECT o.order_id, o.total FROM smelt.sources.shop.orders AS o\n"
ADDRESSES = "LEFT JOIN smelt.sources.shop.addresses AS a ON a.customer_id = o.customer_id"
REPLAYED = [
    "losses/left-join-becomes-inner",
    "losses/where-rejects-the-padded-side",
    "losses/not-exists-becomes-not-in",
    "losses/referential-integrity-does-not-cover-a-further-condition",
    *[name for name in CASES if name.startswith("fan_out/") and CASES[name].truth][:3],
]


def edit(repo, before, after):
    write_files(repo.project / "models", before)
    repo.commit()
    write_files(repo.project / "models", after)


def witnesses(repo, *options):
    report = repo.smelt(*WITNESS, "--json", *options).json()
    return [s["witness"] for entry in report["models"] for s in entry["stories"] if "witness" in s]


@pytest.mark.parametrize("name", REPLAYED)
def test_duckdb_alone_gives_the_rows_shown(name, repo):
    edit(repo, CASES[name].before, CASES[name].after)

    found = witnesses(repo)

    assert found
    for side in ("after", "before"):
        for witness in found:
            assert sum(len(table["rows"]) for table in witness["inputs"]) <= 8
            assert witness["before"]["rows"] != witness["after"]["rows"]
            assert _replayed(repo, witness, side) == Counter(map(tuple, witness[side]["rows"]))
        repo.git("restore", ".")


def _replayed(repo, witness, side):
    db, tables = duckdb.connect(), {f"sources.{t['name']}": t for t in witness["inputs"]}
    for source in read_sources(repo.project):
        table = tables.get(source.name, {"rows": []})
        rows = [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]
        assert len({tuple(row[name] for name in source.key) for row in rows}) == len(rows)
        assert all(c.nullable or row[c.name] is not None for row in rows for c in source.columns)
        create_source(db, source, rows)
    create_models(db, repo.project)
    columns = ", ".join(f'"{name}"::VARCHAR' for name in witness[side]["columns"])
    return Counter(
        db.execute(f"SELECT {columns} FROM {expected(witness[side]['name'])}").fetchall()
    )


def test_a_total_is_shown_across_models_and_always_alike(repo):
    files = {
        "m.sql": f"---\nmaterialization: table\n---\n{ORDERS}WHERE coupon = 'MAY' AND items > 500",
        "sums.sql": "SELECT SUM(total) AS revenue FROM smelt.m",
    }
    edit(repo, files, {"m.sql": ["WHERE", f"{ADDRESSES} WHERE"]})

    _, total = found = witnesses(repo)

    [[was]], [[now]] = total["before"]["rows"], total["after"]["rows"]
    assert total["summary"] == f"With these 3 rows, revenue was {was} and is now {now}."
    assert float(now) == 2 * float(was) > 0
    assert "MAY" in json.dumps(total["inputs"])
    assert witnesses(repo) == found


def test_rows_that_a_declared_key_upstream_forbids_are_not_used(repo):
    people = "---\nunique_key: [customer_id, city]\n---\nFROM smelt.sources.shop.addresses"
    join = "LEFT JOIN smelt.people AS a ON a.customer_id = o.customer_id"
    edit(repo, {"m.sql": ORDERS, "people.sql": people}, {"m.sql": ORDERS + join})

    [witness] = witnesses(repo)

    [addresses] = [
        table["rows"] for table in witness["inputs"] if table["name"] == "shop.addresses"
    ]
    assert len({(customer, city) for customer, _, city in addresses}) == len(addresses) == 2


def test_sources_of_any_type_that_only_one_version_reads(repo):
    types = ["TIMESTAMP_NS", "STRUCT(a INT, b TEXT[])", "UUID", "JSON", "TIME", "MAP(INT, INT)"]
    columns = [{"name": f"c{n}", "type": t, "nullable": False} for n, t in enumerate(types)]
    clock = {"event_time_column": "c0", "partition_column": "d", "granularity": "day"}
    source = {"columns": [*columns, {"name": "d", "type": "DATE"}], "timeseries": clock}
    before = {
        "sources/odd.yml": json.dumps(source),
        "m.sql": f"{ORDERS}LEFT JOIN smelt.sources.shop.customers USING (customer_id)",
    }
    edit(repo, before, {"m.sql": f"{ORDERS}LEFT JOIN smelt.sources.odd ON d = order_date"})

    [witness] = witnesses(repo)

    assert [len(table["rows"]) for table in witness["inputs"]] == [2, 0, 1]


@pytest.mark.parametrize(
    "condition",
    [
        "a.city <> a.city",
        "(SELECT sum(i) FROM range(1000000000000) AS t(i)) > 0",
        "length(repeat(a.kind, 3000000000)) > 0",
        "a.city <> current_setting('secret_directory')",
    ],
    ids=["no such rows", "endless", "huge", "about the machine"],
)
def test_with_no_witness_the_story_stands(condition, repo):
    edit(repo, {"m.sql": ORDERS}, {"m.sql": f"{ORDERS}{ADDRESSES} AND {condition}"})
    diff = ("explain", "--diff", "--json", "--fail-on", "risk")

    searched = repo.smelt(*diff, "--witness", "--witness-seconds", "1")

    assert searched == repo.smelt(*diff)
    assert searched.exit_code == 1


def test_a_module_in_the_project_is_not_imported(repo, monkeypatch):
    repo.write({"duckdb.py": "raise SystemExit"})
    edit(repo, {"m.sql": ORDERS}, {"m.sql": ORDERS + ADDRESSES})
    monkeypatch.chdir(repo.project)

    assert witnesses(repo)


def test_values_are_only_displayed(repo):
    text = "``` </details> <img src=x> @octocat ##[error] <!--"
    select = f"SELECT DISTINCT '{text}' || chr(27) || chr(10) || '::error::' || store_id AS label"
    before = f"{select} FROM smelt.sources.shop.orders"
    edit(repo, {"m.sql": before}, {"m.sql": ["DISTINCT ", ""]})

    printed, page = repo.smelt(*WITNESS).stdout, Page(repo.smelt(*WITNESS, "--markdown").stdout)

    assert "witness: With these 2 rows" in printed
    assert all(line.isprintable() and "##[" not in line for line in printed.split("\n"))
    assert "<img src=x>" in page.text
    assert "img" not in page.tags
    assert "@octocat" not in page.live
    assert len(page.comments) == 1


def test_a_not_in_is_shown_by_its_null_and_not_by_an_ordinary_match(repo):
    customers = "SELECT customer_id FROM smelt.sources.shop.customers"
    buyers = "SELECT customer_id FROM smelt.sources.shop.orders"
    edit(repo, {"m.sql": customers}, {"m.sql": f"{customers} WHERE customer_id NOT IN ({buyers})"})

    (witness,) = witnesses(repo)

    (orders,) = (table for table in witness["inputs"] if table["name"] == "shop.orders")
    assert [row[orders["columns"].index("customer_id")] for row in orders["rows"]] == [None]


def test_generated_mutations_get_witnesses():
    outcomes = [outcome for seed in range(8) if (outcome := witnessed(seed, 30)) is not None]

    assert len(outcomes) >= 2
    assert sum(outcomes) >= 0.75 * len(outcomes)
