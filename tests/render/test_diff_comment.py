import re

from smelt.diagnostics import Diagnostic, Location
from smelt.render.diff_comment import failure_comment
from tests.render.reports import ORIGIN, Page, comment, finding, report, shift
from tests.render.test_diff_layouts import everything


def in_view(body):
    return re.sub(r"(?s)<details>.*?</details>|```mermaid.*?```", "", body)


def test_layout(snapshot):
    assert comment(everything()) == snapshot


def test_clean_layout(snapshot):
    assert comment(report()) == snapshot


def test_failure_layout(snapshot):
    problem = Diagnostic("UnknownKey", "no key pahts", Location("smelt.yml", 2), "write paths")
    assert failure_comment([problem] * 2, ORIGIN) == snapshot


def test_the_worst_finding_leads_even_from_far_downstream():
    body = comment(
        report(
            shift("costly", finding("reads", severity="cost")),
            shift("renamed", finding("schema", severity="info")),
            shift("reader", finding("broken"), of=["renamed"]),
        )
    )
    bullets = re.findall(r"^- \S+ (.*?\.\*\*)", in_view(body), re.MULTILINE)
    assert bullets == ["`reader`: **Broken.**", "**Reads.**"]


def test_one_edit_that_shifts_many_models_is_told_once():
    echoes = (shift(f"mart_{n}", finding(), of=["rides"]) for n in range(999))
    body = comment(report(shift("rides", finding()), *echoes))
    assert in_view(body).count("Rows may duplicate") == 1
    assert "shifting 999 model(s) downstream" in in_view(body)
    assert "lists the other 979" in body
    assert body.count(":::") == 8
    assert "n0 --> more" in body


def test_many_edits_fit_and_keep_the_worst():
    mild = (shift(f"mart_{n}", finding("reads", severity="cost")) for n in range(999))
    body = comment(report(*mild, shift("worst", finding(detail="Revenue doubles."))))
    assert 59_000 < len(body) < 60_000 - ORIGIN.reserved
    assert body.index("Revenue doubles.") < body.index("mart_")
    assert body.count("<details>") == body.count("</details>") == 1
    assert in_view(body).count("\n- ") == 8
    assert "mildest finding(s) did not fit" in in_view(body)


def test_one_model_needs_no_graph():
    assert "mermaid" not in comment(report(shift("rides", finding())))


def test_a_name_cannot_leave_its_node():
    name = 'x"] --> y\n```\n<b>%%{init}%% #35;'
    body = comment(report(shift(name, finding()), shift("b", finding(), of=[name])))
    assert re.search(r'\n  n0\["✎ [\w ?-]+"\]:::risk\n  n1\["b"\]:::risk\n  n0 --> n1\n', body)


def test_a_failure_is_inert_and_fits():
    text = "@octocat <img src=x> `` | " * 1000
    body = failure_comment([Diagnostic("Code", text, Location(text), text)] * 500, ORIGIN)
    assert len(body) < 60_000
    assert "img" not in Page(body).tags
    assert "@" not in Page(body).live
