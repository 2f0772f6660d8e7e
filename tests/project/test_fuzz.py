"""Whatever is typed, smelt's own parsers give a value or a diagnostic, never a traceback."""

import json
from dataclasses import dataclass
from datetime import date, timedelta

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smelt.diagnostics import SmeltError
from smelt.project.columns import canonical_type
from smelt.project.intervals import parse_interval
from smelt.project.loader import Project
from smelt.project.selectors import select
from smelt.project.settings import ModelSettings
from smelt.project.validation import Rejected

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)

SOURCE = "columns: [{name: a, type: INT}]"
WORDS = """
    name columns type INT a tests unique accepted_values cells on kind append_only incremental
    external_step produces command smelt.s targets dev duckdb models m true scan_bounds
    per_source retain_departed mutation_profile key paths
"""
words = st.sampled_from([*WORDS.split(), *ModelSettings.model_fields])
values = st.recursive(
    st.none() | words | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=6,
)


def soup(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=1), max_size=14).map("".join)


@dataclass
class Texts:
    files: dict

    def paths(self, folder=""):
        return [path for path in self.files if path.startswith(folder)]

    def read(self, path):
        return self.files[path].encode()


def load(files):
    return Project(Texts({"smelt.yml": "name: x", "models/s.yml": SOURCE} | files))


def assert_explained(files):
    try:
        project = load(files)
        found = project.diagnostics()
    except SmeltError as error:
        found = error.diagnostics
    else:
        for name in project.entries:
            assert all(project.graph.references(name))
    for diagnostic in found:
        assert diagnostic.remedy
        text = files.get(diagnostic.location.file, "")
        assert 1 <= diagnostic.location.line <= 1 + text.count("\n") + text.count("\r")


@seeded
@given(
    soup(
        *("---\n", "--- name: a ---\n", "\n", "owner: ", "tags: [", "]", "SELECT 1", "'", "/*"),
        *("smelt.check c AS (", "smelt.define f(", ")", "smelt.s", "&a ", "*a", "<<: ", "? ", "%"),
    )
)
def test_sql_files_and_yaml_syntax(text):
    assert_explained({"models/m.sql": text, "models/t.yml": text})


@seeded
@given(st.dictionaries(words, values, max_size=3))
def test_yaml_shapes(data):
    text = json.dumps(data, ensure_ascii=False)
    assert_explained({"smelt.yml": json.dumps({"name": "x"} | data, ensure_ascii=False)})
    assert_explained(
        {
            "models/m.sql": f"---\n{text}\n---\nSELECT 1",
            "models/t.yml": text,
            "models/step.yml": f"external_step: {text}",
            "seeds/c.csv": "a\n1",
            "seeds/c.yml": text,
        }
    )


@seeded
@given(soup("a", ",", ";", "\n", '"', " ", "1", ".", "-", "e", "2026-01-01", "sep="))
def test_csv(text):
    assert_explained({"seeds/c.csv": text})


@seeded
@given(soup("+", "tag:", "smelt.", "m", "s", ":", "."))
def test_selectors(selector):
    project = load({"models/m.sql": "FROM smelt.s, smelt.gone"})
    try:
        assert select(project, [selector]) <= {"m", "s"}
    except SmeltError as error:
        assert error.diagnostics[0].code in ("InvalidSelector", "UnknownName")


@seeded
@given(soup("1", "999999", " ", "day", "Years", "s", "-", "."))
def test_intervals(text):
    try:
        assert timedelta(0) <= parse_interval(text) <= timedelta(days=365_000)
    except Rejected as error:
        assert error.remedy


@seeded
@given(soup("{", "}", "{{", "}}", "{run_date}", "{run_end}", "run_date"))
def test_placeholders_agree_with_format_strings(argument):
    step = {"external_step": {"produces": ["smelt.s"], "command": ["x", argument]}}
    project = load({"models/t.yml": json.dumps(step, ensure_ascii=False)})
    if found := project.diagnostics():
        assert {diagnostic.code for diagnostic in found} <= {
            "MalformedExternalStep",
            "MalformedSource",
        }
    else:
        window = {"run_date": date(2026, 1, 1), "run_end": date(2026, 1, 2)}
        step = project.step("t")
        assert step.argv(**window)[1] == step.command[1].format(**window)


@pytest.fixture(scope="module")
def engine():
    return duckdb.connect(config={"enable_external_access": False})


SCALARS = (
    "bool,int1,Int2,int,long,hugeint,ubigint,real,double precision,numeric,text,char(3),bytea,"
    "date,time,timetz,datetime,timestamptz,timestamp_ns,interval,uuid,json,bit,bignum,variant"
)
types = st.recursive(
    st.sampled_from([*SCALARS.split(","), "decimal( 10 , 2 )", "decimal(5)"]),
    lambda inner: (
        inner.map("{}[]".format)
        | inner.map("{}[3]".format)
        | inner.map("map(text, {})".format)
        | st.builds('struct("select" {}, "a""; b" {})'.format, inner, inner)
    ),
    max_leaves=3,
)


@seeded
@given(written=types)
def test_a_canonical_type_is_the_same_type_in_duckdb(engine, written):
    canonical = canonical_type(written)
    one, other = engine.sql(f"SELECT NULL::{written} AS a, NULL::{canonical} AS b").types
    assert (str(one), canonical_type(canonical)) == (str(other), canonical)
