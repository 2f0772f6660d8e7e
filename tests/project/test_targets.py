import pytest

from smelt.diagnostics import SmeltError
from smelt.project.config import load_config

DUCK = "{type: DuckDB, database: a.duckdb}"
TRINO = """
    type: trino
    host: ${HOST}
    port: ${PORT}
    user: me$$
    catalog: lake
    password: ${PASSWORD}
"""
ENVIRON = {"HOST": "db.invalid", "PORT": "8443", "PASSWORD": "s3cret${PORT}"}


def config(head="", **targets):
    lines = "".join(f"  {name}: {target}\n" for name, target in targets.items())
    return load_config(f"name: x\n{head}\ntargets:\n{lines}")[0]


def test_only_the_target_in_use_is_expanded():
    both = config(dev=DUCK, prod=TRINO)
    assert both.target(None, {})[1].type == "duckdb"
    assert both.targets["prod"].port == "${PORT}"
    _, prod = both.target("prod", ENVIRON)
    assert (prod.host, prod.port, prod.user, prod.schema_) == ("db.invalid", 8443, "me$", "main")
    assert prod.password == "s3cret${PORT}"
    assert "s3cret" not in repr(prod)


def test_every_unset_variable_is_named_with_its_line():
    with pytest.raises(SmeltError) as raised:
        config(prod=TRINO).target("prod", {"PORT": "1"})
    assert [(d.code, d.location.line, d.remedy) for d in raised.value.diagnostics] == [
        ("UnsetVariable", 6, "export HOST"),
        ("UnsetVariable", 10, "export PASSWORD"),
    ]


@pytest.mark.parametrize(
    ("target", "words"),
    [
        (TRINO.replace("${PORT}", "${PASSWORD}"), "port has the wrong form"),
        (TRINO.replace("trino", "${PASSWORD}"), "no such type"),
        (TRINO.replace("${PASSWORD}", "s3cret"), "written out"),
        (TRINO.replace("${HOST}", "${HOST:-s3cret}"), "malformed variable"),
        (TRINO.replace("${HOST}", "https://s3cret@db.invalid"), "scheme"),
        (TRINO.replace("catalog", "database"), "needs catalog"),
        ("{type: duckdb, database: a, password: s3cret}", "has no password"),
        ("{type: trino, password: s3cret: x}", "invalid YAML"),
    ],
)
def test_a_bad_target_is_explained_without_its_values(target, words):
    with pytest.raises(SmeltError, match=words) as raised:
        config(prod=target).target("prod", ENVIRON)
    assert "s3cret" not in str(raised.value)


def test_a_run_never_picks_among_several_targets():
    several = config(b=DUCK, a=DUCK)
    with pytest.raises(SmeltError, match="AmbiguousTarget"):
        several.target(None, {})
    assert several.review_target[0] == "a"
    assert config(b=DUCK).target(None, {})[0] == "b"
    assert config("target: b", dev=DUCK, b=DUCK).target(None, {})[0] == "b"
    assert config("target: ${T}", dev=DUCK, b=DUCK).target(None, {"T": "b"})[0] == "b"


def test_review_needs_no_target():
    name, target = config().review_target
    assert (name, target.type, target.schema_) == ("dev", "duckdb", "main")
    with pytest.raises(SmeltError, match="a run needs a target"):
        config().target(None, {})


def test_defaults_and_words():
    assert config().state.mode != "stateless"
    assert config("probes: {cadence: off}").probes.cadence == "off"
    assert config("# a comment") == config("version: 1")
