"""The pages that must match the source, and each other."""

import ast
import re
import tomllib

import pytest

from tests.docs.pages import DOCS, PAGES, ROOT, blocks, name_of, prose

SOURCE = ROOT / "smelt"
CAMEL_CASE = re.compile(r"([A-Z][a-z]+){2,}")
ONE_WORD_CODE = re.compile(r'Diagnostic\(\s*"([A-Z][a-z]+)"')
# Every other string in CamelCase is taken for a code, so that a new one cannot go unnoticed.
NOT_CODES = re.compile(
    r"""\w+Expr | SelectItems | OrderSpec  # annotations
    | AnyValue | (Bit|Bool)(And|Or|Xor) | (Max|Min)By | (Stddev|Var)(Pop|Samp)  # aggregates
    | NewData | UpstreamMutation | ColumnAdded | WholeRow  # cells
    | KeyedFold | ColumnScopedMerge | InPlaceUpdate | PerGroupRecompute | DeleteInsert
    | FoldDelta | ColumnMerge | RecomputeRegion
    | (Identity|Reach)NotDerivable | LocalityNotEstablished | ScanUnbounded  # refusals' short names
    | SelfReferenceNotEarlier
    | DateStyle | IntervalStyle | TimeZone  # PostgreSQL's settings
    | DataFiles | LiveWorkspace | MockTable | TrinoSession | UnitTest  # classes""",
    re.X,
)
PREFIXED = ("NoAdmissibleTechnique", "WriteAddressingRefused")


def test_the_diagnostics_page_lists_each_code_once():
    rows = re.findall(r"^\| (`.+?) \| .+ \| .+ \|$", prose(DOCS / "diagnostics.md"), re.M)
    listed = re.findall(r"`(\w+)`", " ".join(rows))
    assert sorted(listed) == sorted(
        {code for file in SOURCE.rglob("*.py") for code in _codes(file)}
    )


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_and_anchors_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in _anchors(target), link


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.+?\]\(docs/(\S+)\)", prose(ROOT / "README.md"), re.M)
    assert sorted(listed) == sorted(page.name for page in DOCS.glob("*.md"))


def test_the_architecture_page_has_the_folders_in_the_order_of_their_imports():
    rows = dict(re.findall(r"^\| `(\w+)(?:/|\.py)` \| (.+)", prose(DOCS / "architecture.md"), re.M))
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    assert list(rows) == [layer.strip("()") for layer in reversed(layers)]
    for package in SOURCE.glob("*/**/__init__.py"):
        top, *inner = package.parent.relative_to(SOURCE).parts
        assert top in rows
        assert all(f"`{folder}/`" in rows[top] for folder in inner), package


def test_the_architecture_page_quotes_real_files():
    page = DOCS / "architecture.md"
    paths = [ROOT / path for path in re.findall(r"`((?:smelt|tests)/\S*)`", prose(page))]
    assert [path for path in paths if not path.exists()] == []
    source = "".join(path.read_text() for path in paths if path.is_file())
    quoted = [line.strip() for block in blocks(page) for line in block.text.splitlines()]
    assert [line for line in quoted if line not in source and line != "..."] == []


def _codes(file):
    text = file.read_text()
    yield from ONE_WORD_CODE.findall(text)
    for node in ast.walk(ast.parse(text)):
        word = node.value if isinstance(node, ast.Constant) else None
        if isinstance(word, str) and CAMEL_CASE.fullmatch(word) and not NOT_CODES.fullmatch(word):
            yield f"Maintenance{word}" if word in PREFIXED else word


def _anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
