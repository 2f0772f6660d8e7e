"""`smelt explain --diff` says what each case requires."""

from tests.review.catalogue import every_case
from tests.support.repo import write_files

ALARMS = ("risk", "cost")


@every_case
def test_the_reviewer_is_told(case, repo):
    write_files(repo.project / "models", case.before)
    repo.commit()
    write_files(repo.project / "models", case.after)

    result = repo.smelt("explain", "--diff", "--json", "--fail-on", "downgrade")

    report = result.json()
    shifted = {entry["model"]: entry for entry in report["models"]}
    alarms = [story for entry in shifted.values() for story in _alarms(entry)]
    assert result.exit_code == bool(alarms) == bool(report["summary"]["downgrades"])
    for entry in shifted.values():
        claimed = sorted(index for story in entry["stories"] for index in story["changes"])
        assert claimed == list(range(len(entry["changes"])))

    if case.expect == "quiet":
        assert shifted == {}
    elif case.expect == "no_downgrade":
        assert alarms == []
    else:
        for claim in case.expect:
            _check(repo.project, shifted.get(claim["model"]), **claim)

    unanalysed = {entry["model"] for entry in report.get("unanalysed", [])}
    assert set(case.unanalysed) <= unanalysed
    if not case.unanalysed and not any(s["kind"] == "broken" for s in alarms):
        assert unanalysed == set()


def _alarms(entry):
    return [story for story in entry["stories"] if story["severity"] in ALARMS]


def _check(project, entry, model, shifted=True, cause=None, of=None, severity=None, **story):
    if not shifted:
        assert entry is None
        return
    if severity == "none":
        assert entry is None or _alarms(entry) == []
        return
    assert entry is not None, f"{model} is not reported"
    if cause:
        assert entry["cause"]["kind"] == cause
    if of is not None:
        assert (entry["cause"]["kind"], entry["cause"]["of"]) == ("downstream", of)
    if severity:
        assert any(_fits(project, told, severity, **story) for told in entry["stories"]), (
            f"{model} has no {severity} story like {story} among {entry['stories']}"
        )


def _fits(project, story, severity, kind=None, at=None, says=""):
    return (
        story["severity"] in severity.split("|")
        and (kind is None or story["kind"] in kind.split("|"))
        and (at is None or at in _line(project, story["location"]))
        and says in story["detail"] + story.get("hint", "")
    )


def _line(project, location):
    lines = (project / location["file"]).read_text(encoding="utf-8").splitlines()
    return lines[location["line"] - 1]
