"""Show a comment as GitHub would, in Chromium. `make picture` redraws the README's with this."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import cmarkgfm
from cmarkgfm.cmark import Options

from tests.github.actions import Actions
from tests.github.composite import ROOT
from tests.github.stand_in import StandIn
from tests.support.repo import Repo

NODE_MODULES = ROOT / "build/tools/node_modules"
WIDTH = 900
PAGE = """<!doctype html><meta charset="utf-8">
<link rel="stylesheet" href="{tools}/github-markdown-css/github-markdown-light.css">
<style>
  body {{ margin: 0; padding: 12px; background: #fff }}
  main {{ border: 1px solid #d1d9e0; border-radius: 6px; overflow: hidden }}
  header {{ font: 14px sans-serif; padding: 9px 16px; background: #f6f8fa }}
  article.markdown-body {{ padding: 16px; font-size: 14px; border-top: 1px solid #d1d9e0 }}
  .markdown-body pre[lang=mermaid] {{ background: none; text-align: center; padding: 0 }}
</style>
<main><header><b>github-actions</b> commented</header>
<article class="markdown-body">{body}</article></main>
<script src="{tools}/mermaid/dist/mermaid.min.js"></script>
<script>
  mermaid.initialize({{ startOnLoad: false }});
  const graphs = document.querySelectorAll("pre[lang=mermaid]");
  graphs.forEach((graph) => (graph.textContent = graph.textContent));
  mermaid.run({{ nodes: graphs }}).then(() => (document.title = document.body.offsetHeight));
</script>"""


def bookshop_comment(scratch, github):
    """What the bot says about the demo's edit."""
    origin = Repo.create(scratch / "origin", template=ROOT / "examples/bookshop")
    origin.git("checkout", "-b", "feature")
    origin.git("apply", str(ROOT / "examples/add-carrier.patch"))
    Actions(origin, github, scratch).pull_request({}).ci()
    return github.comment


def show(markdown, scratch, picture):
    """Save a picture of the comment, and return the page once its graph is drawn."""
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_HARDBREAKS
    body = cmarkgfm.github_flavored_markdown_to_html(markdown, options=options)
    page = scratch / "comment.html"
    page.write_text(PAGE.format(tools=NODE_MODULES.as_uri(), body=body), encoding="utf-8")
    dom = _chromium(page, "--dump-dom", height=1000)
    height = re.search(r"<title>(\d+)</title>", dom)
    assert height, "Mermaid did not draw the graph"
    _chromium(page, f"--screenshot={picture}", height=int(height[1]))
    return dom


def _chromium(page, action, height):
    program = shutil.which("google-chrome") or shutil.which("chromium")
    assert program, "install Chromium"
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    quiet = ["--disable-component-update", "--disable-sync", "--disable-quic", "--no-first-run"]
    view = [f"--window-size={WIDTH},{height}", "--force-device-scale-factor=2", "--hide-scrollbars"]
    command = [program, "--headless", "--disable-gpu", *offline, *quiet, *view, action]
    command += [f"--user-data-dir={page.parent / 'profile'}", "--virtual-time-budget=10000"]
    if os.geteuid() == 0:
        command.append("--no-sandbox")
    done = subprocess.run([*command, page.as_uri()], capture_output=True, timeout=120, check=True)
    return done.stdout.decode()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, StandIn() as stand_in:
        comment = bookshop_comment(Path(folder), stand_in)
        comment = comment.replace("  <details>", "  <details open>", 1)  # The first witness.
        show(comment, Path(folder), ROOT / "docs/images/comment.png")
