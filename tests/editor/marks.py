"""What the editor shows and what the command line prints, in forms that compare."""

from collections import Counter

from lsprotocol import types as lsp


def codes(editor, path):
    return [(found.code, found.range.start.line + 1) for found in editor.diagnostics(path)]


def titles(editor, path):
    return [lens.command.title for lens in editor.lenses(path)]


def shown(editor):
    """The lenses by model, and the place and text of each downgrade."""
    on_disk = (file.relative_to(editor.root).as_posix() for file in editor.root.rglob("*.*"))
    paths = {path for path in (*on_disk, *editor.open_paths) if not path.startswith(".git")}
    lenses = {
        lens.command.arguments[1]: lens.command.title
        for path in sorted(paths)
        for lens in editor.lenses(path)
    }
    warnings = [
        (path, found.range.start.line + 1, found.message.partition("\n")[0])
        for path in paths
        for found in editor.diagnostics(path)
        if found.code == "PropertyDowngrade" and found.severity == lsp.DiagnosticSeverity.Warning
    ]
    return lenses, sorted(warnings)


def printed(repo):
    """The same, from `explain --diff --json`."""
    report = repo.smelt("explain", "--diff", "--json").json()
    lenses, warnings = {}, []
    for entry in report["models"]:
        model, counts = entry["model"], Counter(story["severity"] for story in entry["stories"])
        verdict = f"{counts['risk']} risk(s), {counts['cost']} costlier"
        if entry["cause"]["kind"] != "removed":
            verdict = verdict if counts["risk"] or counts["cost"] else "changed"
            lenses[model] = f"{verdict} vs {report['baseline']['ref']}"
        for story in entry["stories"]:
            if story["severity"] in ("risk", "cost"):
                at = story["location"] or {"file": "smelt.yml", "line": 1}
                text = "[{severity}] {0}: {lead}: {detail} (id {id})".format(model, **story)
                warnings.append((at["file"], at["line"], text))
    return lenses, sorted(warnings)


def units(text, encoding="utf-16"):
    width = {"utf-8": 1, "utf-16": 2, "utf-32": 4}[encoding]
    return len(text.encode(encoding if width == 1 else f"{encoding}-le")) // width


def at_cursor(editor, path, marked, request, encoding="utf-16"):
    """Type a text in which ‸ marks the cursor, and ask for a hover, completion or definition."""
    before, after = marked.split("‸")
    editor.send(path, before + after)
    position = lsp.Position(before.count("\n"), units(before.rpartition("\n")[2], encoding))
    params = getattr(lsp, f"{request.title()}Params")(editor.document(path), position)
    return editor.wait(getattr(editor.client, f"text_document_{request}_async")(params))
