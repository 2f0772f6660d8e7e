"""Real servers on loopback, for as long as a command runs.

    python -m tests.conformance.servers [--worker] {postgres,trino}... -- COMMAND

The command finds each port in `SMELT_TEST_POSTGRES` and `SMELT_TEST_TRINO`, and the password
of PostgreSQL's user `smelt` in `SMELT_TEST_PASSWORD`.
"""

import argparse
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.repo import write_files

TRINO = Path(__file__).parents[2] / "build/tools/trino/opt/trino-server"
PASSWORD = "a 'test' pass-word"
_SECONDS_TO_START = 240


@contextmanager
def postgres():
    """Its text does not sort by bytes, nor is its clock in UTC, as smelt must rely on neither."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if not found[-1]:
        sys.exit("PostgreSQL is not installed: run `make test-engines`")
    programs, port = Path(found[-1]).parent, _free_port()
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory(prefix="smelt-postgres-") as name:
        folder = Path(name)
        (folder / "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        initdb = "-D data -A scram-sha-256 --pwfile password -U smelt -E UTF8 --no-sync"
        locale = "--no-locale --locale-provider icu --icu-locale en-US"
        command = [programs / "initdb", *initdb.split(), *locale.split()]
        subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)
        options = f"-D data -h 127.0.0.1 -p {port} -k {folder} -c TimeZone=Asia/Kathmandu"
        command = [programs / "postgres", *options.split(), "-F"]
        with _running(command, folder, "ready to accept connections", signal.SIGINT, user):
            yield port


@contextmanager
def trino(*, worker=False):
    """With `worker`, the coordinator only plans, and a second process does the work."""
    if not TRINO.exists():
        sys.exit("Trino is not installed: run `make test-engines`")
    port = _free_port()
    roles = {port: f"coordinator=true\nnode-scheduler.include-coordinator={not worker}".lower()}
    with tempfile.TemporaryDirectory(prefix="smelt-trino-") as name, ExitStack() as nodes:
        folder = Path(name)
        (folder / "plugins").mkdir()
        (folder / "plugins/iceberg").symlink_to(TRINO / "plugin/iceberg")
        for own, role in (roles | ({_free_port(): "coordinator=false"} if worker else {})).items():
            home = folder / str(own)
            write_files(home / "etc", _trino_settings(folder, role, own, port))
            launch = ["run", "--etc-dir", home / "etc", "--data-dir", home]
            command = [sys.executable, TRINO / "bin/launcher.py", *launch]
            nodes.enter_context(_running(command, home, "SERVER STARTED", signal.SIGKILL))
        yield port


def _trino_settings(folder, role, port, coordinator):
    files = {
        "config.properties": f"{role} http-server.http.port={port} plugin.dir={folder}/plugins "
        f"discovery.uri=http://127.0.0.1:{coordinator} http-server.log.enabled=false",
        "node.properties": f"node.environment=test node.id=n{port} node.bind-ip=127.0.0.1 "
        "node.internal-address=127.0.0.1",
        "jvm.config": "-Xmx3G -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256M "
        "-Djdk.attach.allowAttachSelf=true",
        "catalog/lake.properties": "connector.name=iceberg "
        "iceberg.catalog.type=TESTING_FILE_METASTORE "
        f"hive.metastore.catalog.dir=file://{folder}/lake",
    }
    return {name: "\n".join(settings.split()) for name, settings in files.items()}


@contextmanager
def _running(command, folder, ready, stop, user=None):
    log = folder / "output.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=folder, user=user, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + _SECONDS_TO_START
        while ready not in log.read_text():
            if process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"{log.read_text()[-4000:]}\nthe server did not start")
            time.sleep(0.1)
        yield
    finally:
        process.send_signal(stop)
        process.wait()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def main():
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("engines", nargs="+", choices=["postgres", "trino"])
    parser.add_argument("--worker", action="store_true", help="give Trino a separate worker")
    args = parser.parse_args(sys.argv[1:split])
    if not (command := sys.argv[split + 1 :]):
        parser.error("name a command")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ["SMELT_TEST_PASSWORD"] = PASSWORD
    with ExitStack() as servers:
        for name in args.engines:
            server = postgres() if name == "postgres" else trino(worker=args.worker)
            os.environ[f"SMELT_TEST_{name.upper()}"] = str(servers.enter_context(server))
        return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main())
