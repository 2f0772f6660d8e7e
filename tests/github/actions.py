"""What GitHub and `actions/checkout` do before a step runs, on real repositories."""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from tests.github.stand_in import NUMBER, REPOSITORY, TOKEN, StandIn
from tests.support.repo import GIT_ENVIRONMENT, Repo

SERVER = "https://github.example.invalid"
MODELS = {
    "models/sales.sql": """\
-- One row an order.
SELECT
  o.order_id,
  o.store_id,
  o.total
FROM smelt.sources.shop.orders AS o
""",
    "models/big_sales.sql": "SELECT order_id, total FROM smelt.sales WHERE total > 100\n",
    "models/stamps.sql": "SELECT order_id, placed_at AS seen FROM smelt.sources.shop.orders\n",
}
JOIN = "JOIN smelt.sources.shop.addresses AS a ON a.customer_id = o.customer_id"
FAN_OUT = {"models/sales.sql": ["AS o\n", f"AS o\n{JOIN}\n"]}
UNDO_FAN_OUT = {"models/sales.sql": [f"{JOIN}\n", ""]}
UNSTABLE = {"models/stamps.sql": ["placed_at AS", "now()::TIMESTAMP AS"]}


@dataclass
class Actions:
    origin: Repo
    github: StandIn
    scratch: Path
    _run_ids: count = field(default_factory=lambda: count(100))

    @classmethod
    def create(cls, scratch, github, subfolder="", models=MODELS):
        origin = Repo.create(scratch / "origin", subfolder=subfolder)
        origin.git("config", "uploadpack.allowFilter", "true")
        origin.write(models)
        origin.commit()
        origin.git("checkout", "--quiet", "-b", "feature")
        return cls(origin, github, scratch)

    def push(self, files, branch="feature"):
        self.origin.git("checkout", "--quiet", branch)
        self.origin.write(files)
        return self.origin.commit()

    def pull_request(self, files=None, *, at_head=False, **checkout):
        """Push, and start a job on the test merge. Its payload's base lags, as GitHub's can."""
        if files is not None:
            self.push(files)
        git = self.origin.git
        head = self.github.head_sha = git("rev-parse", "feature")
        git("checkout", "--quiet", "--detach", "main")
        git("merge", "--quiet", "--no-ff", "--no-edit", "feature")
        merge = git("rev-parse", "HEAD")
        git("update-ref", f"refs/pull/{NUMBER}/merge", merge)
        base = git("rev-parse", "main") if at_head else git("merge-base", "main", "feature")
        pull = {
            "number": NUMBER,
            "state": "open",
            "body": self.github.description,
            "head": {"sha": head, "ref": "feature"},
            "base": {"sha": base, "ref": "main"},
        }
        payload = {"number": NUMBER, "pull_request": pull}
        return self.job("pull_request", payload, head if at_head else merge, **checkout)

    def job(self, event_name, payload, sha, depth=2, partial=False):
        home = Path(tempfile.mkdtemp(dir=self.scratch))
        clone = Repo(home / "workspace", home / "workspace")
        clone.root.mkdir()
        clone.git("init", "--quiet", "--template=")
        clone.git("remote", "add", "origin", self.origin.root.as_uri())
        history = f"--depth={depth}" if depth else "+refs/heads/*:refs/remotes/origin/*"
        options = ["--no-tags", *(["--filter=blob:none"] if partial else [])]
        clone.git("fetch", *options, "origin", history, f"+{sha}:refs/remotes/pull/{NUMBER}/merge")
        clone.git("checkout", "--quiet", "--force", "--detach", sha)
        (home / "event.json").write_text(json.dumps(payload))
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("GIT", "RUNNER_"))}
        variables = {
            "GITHUB_API_URL": self.github.api_url,
            "GITHUB_EVENT_NAME": event_name,
            "GITHUB_EVENT_PATH": str(home / "event.json"),
            "GITHUB_GRAPHQL_URL": self.github.graphql_url,
            "GITHUB_OUTPUT": str(home / "output"),
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": str(next(self._run_ids)),
            "GITHUB_SERVER_URL": SERVER,
            "GITHUB_SHA": sha,
            "GITHUB_STEP_SUMMARY": str(home / "summary"),
            "GITHUB_TOKEN": TOKEN,
            "RUNNER_TEMP": str(home),
        }
        return Job(clone, inherited | GIT_ENVIRONMENT | variables)


@dataclass
class Job:
    clone: Repo
    env: dict

    def ci(self, *args, **env):
        return self.run([sys.executable, "-I", "-m", "smelt", "ci", *args], **env)

    def run(self, command, **env):
        files = [Path(self.env[name]) for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")]
        for file in files:
            file.write_text("")
        done = subprocess.run(
            command,
            cwd=self.clone.root,
            env=self.env | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        summary, output = (file.read_text(encoding="utf-8") for file in files)
        assert TOKEN not in done.stdout + summary + output
        outputs = dict(line.split("=", 1) for line in output.splitlines())
        return Outcome(done.returncode, done.stdout, summary, outputs)


@dataclass
class Outcome:
    exit_code: int
    log: str
    summary: str
    outputs: dict

    @property
    def commands(self):
        """The lines that the runner would obey."""
        return [line for line in self.log.splitlines() if re.search(r"^\s*::|##\[", line)]

    @property
    def report(self):
        assert "report" in self.outputs, self.log
        return json.loads(Path(self.outputs["report"]).read_text(encoding="utf-8"))

    @property
    def models(self):
        return [entry["model"] for entry in self.report["models"]]

    def id_of(self, model):
        [entry] = [entry for entry in self.report["models"] if entry["model"] == model]
        return entry["stories"][0]["id"]
