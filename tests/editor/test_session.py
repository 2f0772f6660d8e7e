"""What is kept between keystrokes never changes a finding."""

import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from smelt.editor.session import Session
from smelt.editor.worker import Interrupted
from tests.support.repo import Repo

BOOKSHOP = Path(__file__).parents[2] / "examples/bookshop"


def _edited(text, others, rng):
    lines = text.splitlines(keepends=True)
    at = rng.randrange(len(lines) + 1)
    return rng.choice(
        [
            "".join(lines[:at] + lines[at + 1 :]),
            "".join([*lines[:at], "\n\n", *lines[at:]]),
            text[: rng.randrange(len(text) + 1)],
            text.replace("smelt.staging.", "smelt.sources.raw.", 1),
            text.replace("LEFT JOIN", "JOIN").replace("append_only", "mutable_snapshot"),
            f"--- name: orders ---\n---\n{text}",
            rng.choice(others),
        ]
    )


def _settle(session):
    session.follow_disk()
    session.review()
    session.sweep()
    diagnostics = {path: sorted(map(str, found)) for path, found in session.diagnostics().items()}
    return diagnostics, session.lenses()


@pytest.mark.parametrize("seed", range(2))
def test_a_long_session_equals_a_fresh_one(seed, tmp_path):
    repo, rng = Repo.create(tmp_path, BOOKSHOP), random.Random(seed)
    files = [file for file in sorted(repo.project.glob("models/**/*")) if file.is_file()]
    originals = {file.relative_to(repo.project).as_posix(): file.read_text() for file in files}
    patience = iter(())

    def checkpoint():
        if next(patience, None) == 0:
            raise Interrupted

    session, paths = Session(repo.project, checkpoint), []
    for _ in range(10):
        restored = {path: originals[path] for path in paths}
        paths = rng.sample(sorted(originals), 2)
        edits = {path: _edited(originals[path], [*originals.values()], rng) for path in paths}
        for path, text in (restored | edits).items():
            repo.write({path: text})
            if rng.random() < 0.8:
                session.edit(path, text)
            else:
                session.edit(path, None)
            patience = iter(range(rng.randrange(40), -1, -1))
            with suppress(Interrupted):
                session.review()
                session.sweep()
        patience = iter(())

        assert _settle(session) == _settle(Session(repo.project, checkpoint))


def test_settings_and_sources_typed_in_turn_equal_a_fresh_session(tmp_path):
    repo = Repo.create(tmp_path, BOOKSHOP)
    source = "models/sources/raw/refunds.yml"
    config, refunds = ((repo.project / path).read_text() for path in ("smelt.yml", source))
    wrong = "models:\n  core.sales: {unique_key: nothing}\n"
    edits = [
        ("smelt.yml", config + wrong),
        ("smelt.yml", f"# Its line moves.\n{config}{wrong}"),
        ("smelt.yml", config + "models:\n  core.sales: {materialization: table}\n"),
        ("smelt.yml", config + "state: {warehouse_tables: none}\n"),
        (source, re.sub(r"^name:.*", "name: main.core_daily_revenue", refunds, flags=re.M)),
        ("smelt.yml", config + "    schema: other\n"),
        ("smelt.yml", config),
        (source, refunds.replace("append_only", "mutable_snapshot")),
        ("smelt.yml", config.replace("[models]", "[models/core]")),
    ]
    session = Session(repo.project, lambda: None)
    seen = [_settle(session)]
    for path, text in edits:
        repo.write({path: text})
        session.edit("smelt.yml", (repo.project / "smelt.yml").read_text() + "half")
        session.review()
        session.edit("smelt.yml", (repo.project / "smelt.yml").read_text())
        session.edit(path, text)
        seen.append(_settle(session))
        assert seen[-1] == _settle(Session(repo.project, lambda: None))
        assert seen[-1] != seen[-2], text
