"""Executes the `run` steps of action.yml as the runner would. Other actions only give outputs."""

import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))


def run_action(job, inputs, context, action_path=ROOT):
    """Return the last or failed step's outcome, and the action's outputs.

    `context` answers expressions.
    """
    context = context | {"github.token": job.env.pop("GITHUB_TOKEN")}

    def evaluate(text):
        def value(found):
            name, _, default = found[1].partition(" || ")
            return context.get(name) or default.strip("'")

        return re.sub(r"\$\{\{ (.*?) \}\}", value, text)

    def holds(comparison):
        name, operator, value = comparison.split()
        return (context.get(name, "") == value.strip("'")) == (operator == "==")

    failed = None
    for name, declared in ACTION["inputs"].items():
        context[f"inputs.{name}"] = inputs.get(name, evaluate(declared["default"]))
    for step in ACTION["runs"]["steps"]:
        condition = step.get("if", "")
        comparisons = re.findall(r"\S+ [=!]= '[^']*'", condition)
        stopped = failed and "!cancelled()" not in condition
        if "run" not in step or stopped or not all(map(holds, comparisons)):
            continue
        env = {name: evaluate(value) for name, value in step["env"].items()}
        env |= {"GITHUB_ACTION_PATH": str(action_path), "RUNNER_OS": "Linux", "RUNNER_ARCH": "X64"}
        done = job.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]], **env
        )
        context |= {f"steps.{step.get('id')}.outputs.{k}": v for k, v in done.outputs.items()}
        failed = failed or (done if done.exit_code else None)
    outputs = {name: evaluate(output["value"]) for name, output in ACTION["outputs"].items()}
    return failed or done, outputs
