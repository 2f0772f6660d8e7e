"""What is kept between keystrokes never changes a finding."""

import random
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
