"""The page in Chromium. Run as a module, this redraws the picture in the docs."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.page.pages import ROOT, edited_bookshop, write_page


@contextmanager
def chromium():
    program = shutil.which("google-chrome") or shutil.which("chromium")
    assert program, "install Chromium"
    offline = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=offline)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        path = write_page(edited_bookshop(Path(folder)), "--diff")
        tab = browser.new_page(viewport={"width": 1440, "height": 1470})
        tab.goto(f"{path.as_uri()}#name=core.sales")
        tab.wait_for_selector("h1")
        tab.screenshot(path=ROOT / "docs/images/page.png")
