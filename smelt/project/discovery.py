"""Finds a project's entities by listing, reading and cheap scans. Almost nothing is parsed."""

import codecs
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.config import Config
from smelt.project.documents import Document
from smelt.project.entries import Entry, Kind, Origin
from smelt.project.sql_files import split_file, split_frontmatter
from smelt.project.tree import Tree, UnreadableFile, check_size

MAX_TEXT_BYTES = 4 * 2**20  # SQL, YAML and Python; a seed may be as large as any file

_ALWAYS_SCANNED = ("functions", "seeds", "tests")
_YAML = ("yml", "yaml")
_KINDS = {"sql": Kind.MODEL, "csv": Kind.SEED, "yml": Kind.SOURCE, "yaml": Kind.SOURCE}
_SOURCE_KEYS = ("columns", "description", "materialization", "tags", "timeseries")
_TELLING_KEYS = ("columns", "external_step", "mutation_profile", "unique_key")
_STEP_KEY = re.compile(r"^external_step:", re.MULTILINE)
_SOURCE_KEY = re.compile(rf"^(?:{'|'.join(_SOURCE_KEYS)}):", re.MULTILINE)
_PYTHON_MODEL = re.compile(
    r"^@(?:smelt\.)?model\b.*\n(?:[@ \t)].*\n)*+(?:def (\w+))?", re.MULTILINE
)
_UNUSABLE_NAME = re.compile(r'["\\\x00-\x1f\x7f\ud800-\udfff]|^[.\s]|[.\s]$|\.\.')


class Files:
    """Reads each file once, and keeps its bytes without a BOM and with LF newlines."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.contents: dict[str, bytes] = {}

    def text(self, path: str) -> str:
        if path not in self.contents:
            data = self._tree.read(path).removeprefix(codecs.BOM_UTF8)
            if b"\r" in data:
                data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            self.contents[path] = data
        data = self.contents[path]
        if not path.lower().endswith(".csv"):
            check_size(path, len(data), MAX_TEXT_BYTES)
        try:
            text = data.decode()
        except UnicodeDecodeError as error:
            raise _not_utf8(path, data, error.start) from None
        if "\0" in text:
            raise _not_utf8(path, data, data.index(0))
        return text


def discover(tree: Tree, files: Files, config: Config) -> dict[str, Entry]:
    """Every entity by name, in name order. One that cannot be loaded carries its problems."""
    folders = dict.fromkeys([*("" if f == "." else f for f in config.paths), *_ALWAYS_SCANNED])
    listed = sorted({path for folder in folders for path in tree.paths(folder)})
    sidecars = _sidecars(listed, files)
    taken = set(sidecars.values())
    found: list[Entry] = []
    for path in listed:
        if path in taken:
            continue
        found += _entries(path, _address(path, config), files, sidecars.get(path))
    if any(entry.origin for entry in found):
        found = _with_generated(found, files, config)
    claims = defaultdict(list)
    for entry in map(_with_usable_name, found):
        claims[entry.name].append(entry)
    return {name: _sole_claim(*claims[name]) for name in sorted(claims)}


def rediscover(before: Sequence[Entry], files: Files, config: Config) -> list[Entry] | None:
    """The entries of one file after an edit, if it still declares the same models or source."""
    path = before[0].path
    try:
        after = list(_entries(path, _address(path, config), files, None))
    except FileNotFoundError:
        return None
    kinds = {entry.kind for entry in (*before, *after)}
    is_plain = not any(entry.problems or entry.origin for entry in (*before, *after))
    is_alike = sorted(entry.name for entry in after) == [entry.name for entry in before]
    return after if is_plain and is_alike and kinds in ({Kind.MODEL}, {Kind.SOURCE}) else None


def reconfigured(entries: Mapping[str, Entry], old: Config, new: Config) -> list[Entry] | None:
    """The entries that an edit of smelt.yml reaches, if it cannot change which there are."""
    is_generated = any(entry.origin for entry in entries.values())
    if old.paths != new.paths or (old.vars != new.vars and is_generated):
        return None
    if old.model_copy(update={"models": new.models}) != new:
        return list(entries.values())
    # Settings that read the same may have moved to other lines.
    return [entries[name] for name in entries.keys() & {*old.models, *new.models}]


def _with_generated(found: list[Entry], files: Files, config: Config) -> list[Entry]:
    """Each generator gives way to the models that it emits, and its data files are not sources."""
    from smelt.project.generators import DataFiles, generate

    data, written = DataFiles(files.text), [entry for entry in found if not entry.origin]
    taken = {entry.name: entry for entry in written}
    emitted = [e for file in found if file.origin for e in generate(file, data, config.vars, taken)]
    return [*(entry for entry in written if entry.path not in data.paths), *emitted]


def _address(path: str, config: Config) -> str:
    """The path below the first of the project's `paths` that holds it."""
    for folder in config.paths:
        if folder == "." or path.startswith(f"{folder}/"):
            return path if folder == "." else path[len(folder) + 1 :] or path
    return path


def _entries(path: str, address: str, files: Files, sidecar: str | None) -> Iterator[Entry]:
    stem, suffix = (address[:-1], "sql") if path.endswith("/") else _split_suffix(address)
    name = stem.replace("/", ".")
    folder = stem[: stem.rfind("/") + 1].replace("/", ".")
    if suffix == "py":
        yield from _python_models(path, folder, name, files)
    if suffix in _YAML and name[len(folder) :] in ("smelt", "sources"):
        with suppress(UnreadableFile):
            files.text(path)  # It declares nothing, but may be dbt's, which earns a warning.
        return
    if suffix not in _KINDS:
        return
    try:
        text = files.text(path)
        if sidecar:
            text += "\0" + files.text(sidecar)
    except UnreadableFile as error:
        yield _unreadable(name, _KINDS[suffix], path, files, error)
        return
    if suffix == "sql":
        yield from _sql_entries(path, folder, name, text)
    elif suffix == "csv":
        yield Entry(name, Kind.SEED, path, text, sidecar=sidecar)
    elif kind := _yaml_kind(path, text):
        yield Entry(name, kind, path, text)


def _sql_entries(path: str, folder: str, name: str, text: str) -> Iterator[Entry]:
    if "generates" in text and _is_generator(entry := Entry(name, Kind.MODEL, path, text)):
        yield replace(entry, origin=Origin(path, "", 1))
        return
    parts, problems = split_file(path, text)
    for part in parts:
        part_name = name if part.name is None else folder + part.name
        yield Entry(part_name, Kind(part.construct), path, part.text, part.line, tuple(problems))


def _is_generator(entry: Entry) -> bool:
    try:
        settings = split_frontmatter(entry).frontmatter.parse("")
    except SmeltError:
        return False  # loading it as a model says why
    return isinstance(settings, dict) and "generates" in settings


def _python_models(path: str, folder: str, name: str, files: Files) -> Iterator[Entry]:
    try:
        text = files.text(path)
    except UnreadableFile:
        text = ""
    found = list(_PYTHON_MODEL.finditer(text))
    if not found:
        files.contents.pop(path, None)  # a loader script, say
        return
    location = Location(path, text.count("\n", 0, found[0].start()) + 1)
    message, remedy = "Python models (@model) are not supported", "write SQL, or a generator"
    problem = Diagnostic("UnsupportedConstruct", message, location, remedy)
    for model in dict.fromkeys(folder + match[1] if match[1] else name for match in found):
        yield Entry(model, Kind.MODEL, path, text, problems=(problem,))


def _yaml_kind(path: str, text: str) -> Kind | None:
    if _STEP_KEY.search(text):
        return Kind.STEP
    if _SOURCE_KEY.search(text) and "external_step" not in text:
        return Kind.SOURCE
    try:
        data = Document(path, text).parse("")
    except SmeltError:
        return Kind.SOURCE  # loading it says why
    keys: list[str] = list(data) if isinstance(data, dict) else []
    if "external_step" in keys:
        return Kind.STEP
    # A near miss counts, so that a typing error is reported and does not make a source vanish.
    meant = any(
        key in _SOURCE_KEYS or get_close_matches(key.lower(), _TELLING_KEYS, cutoff=0.85)
        for key in keys[:100]
    )
    return Kind.SOURCE if meant else None


def _sidecars(listed: Sequence[str], files: Files) -> dict[str, str]:
    """For each seed that has one, the YAML file beside it."""
    seeds = {path[:-4]: path for path in listed if path[-4:].lower() == ".csv"}
    sidecars: dict[str, str] = {}
    for path in listed if seeds else ():
        stem, suffix = _split_suffix(path)
        if suffix in _YAML and stem in seeds:
            with suppress(UnreadableFile):  # the seed reports it
                if _STEP_KEY.search(files.text(path)):
                    continue
            sidecars.setdefault(seeds[stem], path)
    return sidecars


def _split_suffix(path: str) -> tuple[str, str]:
    stem, _, suffix = path.rpartition(".")
    return stem, suffix.lower() if stem else ""


def _with_usable_name(entry: Entry) -> Entry:
    name = entry.name
    if not name or _UNUSABLE_NAME.search(name):
        # Undecodable bytes in a file name arrive as surrogates, which cannot be printed.
        name, path = (text.encode(errors="replace").decode() for text in (name, entry.path))
        message = f"{name!r} cannot be written as an address"
        remedy = "rename it, without quotes, backslashes, control characters or empty parts"
        problem = Diagnostic("InvalidName", message, Location(path, entry.line), remedy)
        return replace(entry, name=name, path=path, problems=(*entry.problems, problem))
    # Some file systems store accents decomposed, while editors type them composed.
    return entry if name.isascii() else replace(entry, name=unicodedata.normalize("NFC", name))


def _sole_claim(first: Entry, *others: Entry) -> Entry:
    if not others:
        return first
    message = f"smelt.{first.name} is already the {first.kind} at {first.location}"
    problems = [problem for entry in (first, *others) for problem in entry.problems]
    for other in others:
        code = "DuplicateAddress"
        if first.kind is other.kind is Kind.FUNCTION:
            code = "DuplicateFunctionDefinition"
        elif first.origin and other.origin:
            code = "ModelDefDuplicateName"
        problems.append(Diagnostic(code, message, other.location, "rename or move one of them"))
    # All their text is kept, so that an edit to any of them shows and all their edges count.
    text = "\n".join(entry.text for entry in (first, *others))
    return replace(first, text=text, problems=tuple(problems))


def _unreadable(name: str, kind: Kind, path: str, files: Files, error: SmeltError) -> Entry:
    legible = files.contents.get(path, b"")[:MAX_TEXT_BYTES].decode(errors="replace")
    return Entry(name, kind, path, f"{legible}\0{error}", problems=error.diagnostics)


def _not_utf8(path: str, data: bytes, offset: int) -> UnreadableFile:
    line = data.count(b"\n", 0, offset) + 1
    message = f"byte {data[offset]:#04x} is not UTF-8 text"
    return UnreadableFile("UnreadableFile", path, message, "save the file as UTF-8", line)
