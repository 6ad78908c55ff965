"""Runs the steps of steps.c under the profiler, in either API, and accounts for what they ran."""
import concurrent.futures
import csv
import dataclasses
import os
import re
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import harness
from exports import viewers

FORMATS = (".gpustamp", ".jsonl", ".csv", ".json", ".pftrace")


@dataclasses.dataclass
class Account:
    recorded: int = 0
    lost: int = 0
    ended: bool = None  # None in a format that does not say


def is_of_commands(reason):
    return not reason.startswith("host records")


def account_of_timeline(trace):
    view = (viewers.read_chrome if trace.suffix == ".json" else viewers.read_perfetto)(trace)
    recorded = len(view.row(None)) + len(view.row("unmeasured"))
    losses = [each.args for each in view.named("loss reported")]
    # The process has the total. A loss is drawn too, but only if some record came before it.
    total = int([0, *re.findall(rb"(\d+) records? lost", trace.read_bytes())][-1])
    return Account(recorded, total - sum(int(loss["count"]) for loss in losses if not is_of_commands(loss["reason"])))


def account(trace):
    """What a trace in any format holds. It must be whole: no reader here forgives a torn end."""
    if not trace.exists() or not trace.stat().st_size:
        return Account()
    if trace.suffix in (".json", ".pftrace"):
        return account_of_timeline(trace)
    if trace.suffix == ".csv":
        with trace.open(encoding="utf-8-sig", newline="") as lines:
            rows = list(csv.DictReader(lines))
        assert all(None not in row.values() for row in rows), "a row is torn"
        losses = [row for row in rows if row["kind"] == "loss"]
        return Account(len(rows) - len(losses),
                       sum(int(row["lost"]) for row in losses if is_of_commands(row["unmeasured"])))
    records = harness.load_records(trace)
    return Account(sum(record["type"] == "command" for record in records),
                   sum(record["count"] for record in records
                       if record["type"] == "loss" and is_of_commands(record["reason"])),
                   any(record["type"] == "end" for record in records))


def said(pattern, text):
    """The number in a message, or 0."""
    return sum(int(number) for number in re.findall(pattern, text))


def wait_until(condition):
    deadline = time.monotonic() + harness.TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def side_by_side(function, items, at_once=2):
    with concurrent.futures.ThreadPoolExecutor(at_once) as pool:
        return list(pool.map(function, items))


class Victim:
    """A running program in a folder of its own. Its streams are files there, unless descriptors are given."""

    def __init__(self, case, steps, output, env, stdout, stderr, prefix):
        self.case = case
        self.folder = Path(tempfile.mkdtemp(dir=case.scratch))
        self.trace = self.folder / output
        self.socket, theirs = socket.socketpair()
        self.socket.settimeout(harness.TIMEOUT_S)
        variables = harness.clean_environment() | case.ENVIRONMENT | {"GPUSTAMP_OUTPUT": self.trace} | (env or {})
        with theirs, (self.folder / "out").open("w") as out, (self.folder / "err").open("w") as err:
            self.process = subprocess.Popen(
                [*prefix, harness.program(f"faults-{case.API}"), *steps.split()], cwd=self.folder, stdin=theirs,
                env={key: str(value) for key, value in variables.items()}, stdout=stdout or out, stderr=stderr or err)
        self.pid = self.process.pid
        case.addCleanup(self.end)

    def end(self):
        self.process.kill()
        self.process.wait()
        self.socket.close()

    @property
    def stdout(self):
        return (self.folder / "out").read_text()

    @property
    def stderr(self):
        return (self.folder / "err").read_text()

    def arrive(self):
        """Waits for the next `meet` step, at which the program stays."""
        if not self.socket.recv(1):
            self.finish()
            self.case.fail("the program ended early")
        return self

    def go(self):
        self.socket.send(b".")
        return self

    def finish(self, status=0):
        returncode = self.process.wait(harness.TIMEOUT_S)
        self.socket.close()
        if returncode == harness.SKIP_STATUS:
            self.case.skip_for_driver(self.case.API, self.stderr.strip())
        self.case.assertEqual(returncode, status, self.stderr)
        return self

    def threads(self, name):
        """The folders in /proc of the threads with that name."""
        return [task for task in Path(f"/proc/{self.pid}/task").iterdir()
                if (task / "comm").read_text().strip() == name]


class FaultCase:
    """Mixed into a test case with Vulkan or OpenCL."""

    def start(self, steps, output="trace.gpustamp", env=None, stdout=None, stderr=None, prefix=()):
        return Victim(self, steps, output, env, stdout, stderr, prefix)

    def pipe(self):
        ends = [os.fdopen(fd, mode, buffering=0) for fd, mode in zip(os.pipe(), ("rb", "wb"))]
        for end in ends:
            self.addCleanup(end.close)
        return ends

    def assert_whole(self, trace, commands):
        found = account(trace)
        self.assertEqual((found.recorded, found.lost), (commands, 0))
        self.assertIsNot(found.ended, False)


class Vulkan(harness.TestCase):
    API = "vulkan"
    ENVIRONMENT = harness.layer_environment([harness.layer_folder()])


class OpenCL(harness.TestCase):
    API = "opencl"
    ENVIRONMENT = {"OPENCL_LAYERS": harness.LIBRARY}
