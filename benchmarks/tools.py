"""The programs under test, installed and with their bytecode compiled."""

import sys
import venv
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import run

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Tools:
    smelt: Path
    dbt: Path


def install(dbt_env: Path) -> Tools:
    """dbt gets an environment of its own, since its dependencies are not smelt's."""
    dbt_bin = dbt_env.resolve() / "bin"
    if not (dbt_bin / "pip").exists():
        print(f"Installing dbt into {dbt_env}", file=sys.stderr)
        venv.create(dbt_env, with_pip=True)
    pins = ROOT / "benchmarks/requirements-dbt.txt"
    run([dbt_bin / "pip", "install", "--quiet", "--compile", "--requirement", pins], ROOT)
    run([sys.executable, "-m", "compileall", "-q", "smelt"], ROOT)
    return Tools(smelt=Path(sys.executable).with_name("smelt"), dbt=dbt_bin / "dbt")
