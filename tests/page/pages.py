"""Writing a page, and reading its values back."""

import json
import re
import zlib
from base64 import b64decode
from pathlib import Path

from tests.support.repo import Repo

ROOT = Path(__file__).parents[2]


def edited_bookshop(scratch):
    repo = Repo.create(scratch / "bookshop", template=ROOT / "examples/bookshop")
    repo.git("apply", str(ROOT / "examples/add-carrier.patch"))
    return repo


def write_page(repo, *args):
    path = repo.root.parent / "page.html"
    done = repo.smelt("ui", *args, "--output", str(path), "--witness-seconds", "30")
    assert done.exit_code == 0, done.stderr
    return path


def values_of(path):
    """With the entities by name, and their details unpacked."""
    embedded = re.search(r'id="project">(.*?)</script>', path.read_text(encoding="utf-8"))
    project = json.loads(embedded[1])
    entities = {
        one["name"]: one | json.loads(zlib.decompress(b64decode(one["details"])))
        for one in project["entities"]
    }
    return project | {"entities": entities}


def many_readers(count):
    """A hub, its readers, and one reader of each of those."""
    files = {"models/hub.sql": "SELECT order_id FROM smelt.sources.shop.orders"}
    for n in range(count):
        files[f"models/reader_{n}.sql"] = "SELECT order_id FROM smelt.hub"
        files[f"models/leaf_{n}.sql"] = f"SELECT order_id FROM smelt.reader_{n}"
    return files
