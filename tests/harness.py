"""What the Python suites share. It works from its copy in BUILD/tests and needs no source tree.

    class Blur(harness.TestCase):
        def test_one_record_per_dispatch(self):
            run = self.run_program([harness.program("blur")], Route.VULKAN_BY_NAME, validate=True)
            self.assertEqual(run.names("dispatch"), {"blur_h": 3})
"""
import collections
import contextlib
import dataclasses
import enum
import functools
import json
import os
import re
import signal
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

import sanitizers

BUILD = Path(__file__).resolve().parent.parent
GPUSTAMP = BUILD / "bin/gpustamp"
LIBRARY = BUILD / "lib/libgpustamp.so"
PIGLIT = BUILD / "tests/piglit"
LAYER = "VK_LAYER_GPUSTAMP_profiler"
VALIDATION_LAYER = "VK_LAYER_KHRONOS_validation"
TIMEOUT_S = 180
# What a test program exits with when the device lacks something; the reason goes to stderr.
SKIP_STATUS = 77

CONTAINER_KINDS = {"render_pass", "batch"}
KINDS = {"dispatch", "draw", "trace_rays", "copy", "fill", "map", "other"} | CONTAINER_KINDS
TIME_KEYS = {"start_ns", "end_ns", "duration_ns"}


class Route(enum.Enum):
    BARE = enum.auto()
    LAUNCHER = enum.auto()
    VULKAN_BY_NAME = enum.auto()
    VULKAN_IMPLICIT = enum.auto()
    OPENCL_SHIM = enum.auto()
    OPENCL_DROP_IN = enum.auto()
    OPENCL_LAYER = enum.auto()
    AS_GIVEN = enum.auto()  # the test's own variables bring the profiler in


OPENCL_ROUTES = [Route.LAUNCHER, Route.OPENCL_SHIM, Route.OPENCL_DROP_IN, Route.OPENCL_LAYER]


def sample(name, tree=BUILD):
    return tree / "bin" / f"gpustamp-sample-{name}"


def program(name):
    """A program built by gpustamp_test_program."""
    return BUILD / "tests/bin" / name


def clean_environment():
    """The caller's environment, with its choice of drivers but no profiler setting, settings file or layer."""
    layers = {"VK_INSTANCE_LAYERS", "VK_LAYER_SETTINGS_PATH", "OPENCL_LAYERS"}
    kept = {key: value for key, value in os.environ.items()
            if not key.startswith(("GPUSTAMP_", "Print")) and key not in layers}
    # Vulkan Configurator's vk_layer_settings.txt, in the data folder, would beat any that a test names.
    return kept | {"GPUSTAMP_CONFIG": os.devnull, "XDG_DATA_HOME": str(BUILD / "tests/no-data")}


def data_folders():
    return (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")


def layer_folder(tree=BUILD):
    return tree / "share/vulkan/explicit_layer.d"


def drop_in_folder(vendors, scratch, tree):
    """A folder with the drivers that OCL_ICD_VENDORS=`vendors` gives, and gpustamp.icd beside them."""
    folder, place = Path(tempfile.mkdtemp(prefix="vendors-", dir=scratch)), Path(vendors or "/etc/OpenCL/vendors")
    if place.is_dir() or place.suffix == ".icd":
        for file in place.glob("*.icd") if place.is_dir() else [place]:
            (folder / file.name).write_bytes(file.read_bytes())
    else:
        (folder / "vendor.icd").write_text(f"{place}\n")
    (folder / "gpustamp.icd").write_text(f"{tree}/lib/libgpustamp.so\n")
    return folder


def route_environment(route, scratch, tree=BUILD, real_vendors=os.environ.get("OCL_ICD_VENDORS")):
    """The variables that switch a route on, for a build tree or an install prefix.

    `real_vendors` is the OCL_ICD_VENDORS of a bare run.
    """
    if route is Route.VULKAN_BY_NAME:
        return layer_environment([layer_folder(tree)])
    if route is Route.VULKAN_IMPLICIT:
        return {"GPUSTAMP_ENABLE": "1", "XDG_DATA_DIRS": ":".join([str(tree / "share"), *data_folders()])}
    if route is Route.OPENCL_SHIM:
        vendors = tree / "share/gpustamp/vendors"
        if tree == BUILD:
            # An .icd file holds an absolute path, which is stale once the build tree has moved.
            vendors = scratch / "shim-vendors"
            vendors.mkdir(exist_ok=True)
            (vendors / "gpustamp.icd").write_text(f"{LIBRARY}\n")
        return {"OCL_ICD_VENDORS": str(vendors), **({"GPUSTAMP_OPENCL_VENDORS": real_vendors} if real_vendors else {})}
    if route is Route.OPENCL_DROP_IN:
        return {"OCL_ICD_VENDORS": drop_in_folder(real_vendors, scratch, tree), "GPUSTAMP_ENABLE": "1"}
    if route is Route.OPENCL_LAYER:
        return {"OPENCL_LAYERS": tree / "lib/libgpustamp.so"}
    return {}


def layer_manifests(place):
    """Layer name to manifest, for a manifest or a folder of them."""
    paths = [place] if place.is_file() else sorted(place.glob("*.json"))
    return {json.loads(path.read_text()).get("layer", {}).get("name"): path for path in paths}


def installed_layer(name):
    """The manifest of a layer from VK_LAYER_PATH or the system."""
    places = [Path(place) for place in os.environ.get("VK_LAYER_PATH", "").split(":") if place]
    for place in places + [Path(folder, "vulkan/explicit_layer.d") for folder in data_folders()]:
        if manifest := layer_manifests(place).get(name):
            return manifest
    raise AssertionError(f"{name} is not installed")


def layer_environment(places):
    """Enable every layer in these manifests or folders; the first is nearest the program.

    Older loaders order layers by search path and newer ones by VK_INSTANCE_LAYERS, so the two agree.
    """
    names = [name for place in places for name in layer_manifests(Path(place))]
    return {"VK_LAYER_PATH": ":".join(map(str, places)), "VK_INSTANCE_LAYERS": ":".join(names)}


class ValidationLog:
    """Collects what the validation layer says, synchronization checks included, while it is entered.

    The log is a FIFO because the layer truncates a plain file for each instance.
    """

    def __init__(self, scratch):
        folder = Path(tempfile.mkdtemp(prefix="validation-", dir=scratch))
        self.text = ""
        self._fifo = folder / "log"
        os.mkfifo(self._fifo)
        # Newer layers warn about the setting that older ones need.
        synchronization = ("validate_sync = true" if '"validate_sync"' in installed_layer(VALIDATION_LAYER).read_text()
                           else "enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT")
        settings = folder / "vk_layer_settings.txt"
        settings.write_text(
            "khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG\n"
            f"khronos_validation.log_filename = {self._fifo}\n"
            "khronos_validation.report_flags = error,warn,info\n"
            f"khronos_validation.{synchronization}\n")
        self.environment = {"VK_LAYER_SETTINGS_PATH": str(settings)}

    def _collect(self):
        self.text = self._fifo.read_text(errors="replace")

    def __enter__(self):
        self._reader = threading.Thread(target=self._collect, daemon=True)
        self._reader.start()
        self._writer = self._fifo.open("w")
        return self

    def __exit__(self, *_):
        self._writer.close()
        self._reader.join()

    @property
    def active(self):
        return "Khronos Validation Layer Active" in self.text

    @property
    def messages(self):
        return re.findall(r"Validation (?:Error|Warning).*(?:\n.*)?", self.text)


@dataclasses.dataclass
class Run:
    returncode: int
    stdout: str
    stderr: str
    pid: int
    trace: Path = None
    records: list = dataclasses.field(default_factory=list)
    validation_messages: list = dataclasses.field(default_factory=list)

    def commands(self, kind=None, **keys):
        """Command records of one kind, or of every kind but the containers, that have these values."""
        kinds = {kind} if kind else KINDS - CONTAINER_KINDS
        return [record for record in self.records if record["type"] == "command" and record["kind"] in kinds
                and all(record.get(key) == value for key, value in keys.items())]

    def count(self, key, kind=None):
        return dict(collections.Counter(record.get(key) for record in self.commands(kind)))

    def names(self, kind=None):
        return self.count("name", kind)


def execute(command, env=None, cwd=None, timeout=TIMEOUT_S):
    """Run a command in the clean environment plus `env`, where None removes a variable."""
    merged = {key: str(value) for key, value in {**clean_environment(), **(env or {})}.items()
              if value is not None}
    with subprocess.Popen([str(word) for word in command], env=merged, cwd=cwd, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8",
                          errors="backslashreplace", start_new_session=True) as process:
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except BaseException:
            # The whole group, or the launcher's child would outlive it.
            os.killpg(process.pid, signal.SIGKILL)
            raise
    return Run(process.returncode, stdout, stderr, process.pid)


def load_records(trace):
    """The records of a .jsonl file, or of a native trace through `gpustamp export`."""
    if trace.suffix == ".jsonl":
        with trace.open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]
    with tempfile.TemporaryDirectory() as folder:
        exported = Path(folder, "records.jsonl")
        run = execute([GPUSTAMP, "export", trace, "-o", exported])
        if run.returncode != 0:
            raise AssertionError(f"cannot export {trace}: {run.stderr}")
        return load_records(exported)


@functools.cache
def driver_name(api):
    """The driver and device that the samples and test programs get, for "vulkan" or "opencl"."""
    run = execute([program("driver-name"), api])
    if run.returncode != 0:
        raise AssertionError(f"no {api} device: {run.stderr}")
    return run.stdout.strip()


def is_default_driver(api):
    """Whether the driver is lavapipe or PoCL, on which nothing may be skipped."""
    return driver_name(api).startswith({"vulkan": "llvmpipe", "opencl": "Portable Computing Language"}[api])


def is_rusticl():
    return driver_name("opencl").startswith("rusticl")


def is_timed(record):
    """Whether a command has the best times that its driver gives.

    Those of rusticl 22 are constants, and it may report a command as running after a later one has ended.
    """
    excused = ("the driver's timestamps are placeholders", "still pending at exit")
    return "unmeasured" not in record or (record["api"] == "opencl" and record["unmeasured"] in excused
                                          and is_rusticl())


class TestCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="gpustamp-test-")
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)
        self._runs = 0

    def skip_for_driver(self, api, reason):
        """Skip a test that this driver cannot run; on the default driver that is a failure."""
        if is_default_driver(api):
            self.fail(f"the default {api} driver must run this test: {reason}")
        self.skipTest(f"{driver_name(api)}: {reason}")

    def require_unmoved_build(self):
        cache = BUILD / "CMakeCache.txt"
        if not cache.exists() or f"CMAKE_CACHEFILE_DIR:INTERNAL={BUILD}\n" not in cache.read_text():
            self.skipTest("CMake cannot install from a build tree that has moved")

    def require_opencl_times(self):
        if is_rusticl():
            self.skip_for_driver("opencl", "its timestamps are placeholders")

    def assert_status(self, run, status):
        if status is not None:
            self.assertEqual(run.returncode, status, f"\nstdout: {run.stdout[-2000:]}\nstderr: {run.stderr[-4000:]}")

    def gpustamp(self, *arguments, env=None, status=0):
        """Run the command line tool in the scratch folder. A status of None accepts any."""
        run = execute([GPUSTAMP, *arguments], env, self.scratch)
        self.assert_status(run, status)
        return run

    def run_program(self, command, route=Route.BARE, *, env=None, status=0, output=".jsonl", validate=False,
                    between=(), below=(), api=None, tree=BUILD, timeout=TIMEOUT_S):
        """Run a program in the scratch folder, then check its status and every record that it left.

        status    the expected exit status; None accepts any
        output    the extension of the trace, ".jsonl" or ".gpustamp"; None names no trace and loads none
        validate  True puts validation beneath the profiler and fails on any message; "collect" only
                  fills Run.validation_messages
        between   layer manifests, or folders of them, between the profiler and validation
        below     the same, beneath validation
        api       "vulkan" or "opencl", to turn an exit with SKIP_STATUS into skip_for_driver
        """
        env = dict(env or {})
        real_vendors = env.pop("OCL_ICD_VENDORS", os.environ.get("OCL_ICD_VENDORS"))
        variables = {"OCL_ICD_VENDORS": real_vendors} | route_environment(route, self.scratch, tree, real_vendors)
        if not Path(command[0]).is_relative_to(tree) or Path(command[0]).is_relative_to(PIGLIT):
            if sanitizers.KIND == "thread":
                self.skipTest(f"{command[0]} lacks the thread sanitizer's runtime")
            variables |= sanitizers.preload()
        self._runs += 1
        trace = self.scratch / f"trace-{self._runs}{output}" if output and route is not Route.BARE else None
        if route is Route.LAUNCHER:
            command = [tree / "bin/gpustamp", "run", *(["-o", trace] if trace else []), "--", *command]
        elif trace:
            variables["GPUSTAMP_OUTPUT"] = trace

        beneath = [*between, *([installed_layer(VALIDATION_LAYER)] if validate else []), *below]
        if beneath:
            variables |= layer_environment(([layer_folder(tree)] if route is Route.VULKAN_BY_NAME else []) + beneath)
        with ValidationLog(self.scratch) if validate else contextlib.nullcontext() as log:
            run = execute(command, variables | (log.environment if log else {}) | env, self.scratch, timeout)

        if api and run.returncode == SKIP_STATUS:
            self.skip_for_driver(api, run.stderr.strip())
        if log:
            run.stdout = re.sub(r"Validation Layer Info - Logging .*\n", "", run.stdout)
            run.validation_messages = log.messages
            if validate is True:
                self.assertEqual(log.messages[:5], [], log.text[:6000])
        self.assert_status(run, status)
        if log:
            self.assertTrue(log.active, f"the validation layer did not load: {run.stderr}")
        run.trace = trace
        if trace and trace.exists():
            run.records = load_records(trace)
            self.assert_well_formed(run.records)
            # Records come as commands are reported complete, which rusticl does in any order.
            if run.commands(api="opencl") and is_rusticl():
                run.records.sort(key=lambda record: record.get("submit_ns", 0))
        return run

    def assert_well_formed(self, records):
        for record in records:
            if record["type"] == "command":
                self._assert_command(record)
            elif record["type"] == "host":
                self.assertLessEqual({"call", "pid", "tid", "start_ns", "end_ns"}, record.keys(), record)
                self.assertLessEqual(record["start_ns"], record["end_ns"], record)

    def _assert_command(self, record):
        self.assertLessEqual({"api", "kind", "call", "name", "pid", "tid", "device", "queue", "submit_ns"},
                             record.keys(), record)
        self.assertIn(record["api"], ("vulkan", "opencl"), record)
        self.assertIn(record["kind"], KINDS, record)
        self.assertTrue(record["name"], record)
        if "unmeasured" in record:
            self.assertTrue(record["unmeasured"], record)
            self.assertFalse(TIME_KEYS & record.keys(), record)
            return
        for key in ("submit_ns", *TIME_KEYS):
            self.assertIsInstance(record.get(key), int, record)
        self.assertTrue(0 < record["submit_ns"] <= record["start_ns"] <= record["end_ns"], record)
        self.assertGreaterEqual(record["duration_ns"], 0, record)

    def assert_all_timed(self, run):
        self.assertTrue(run.commands(), f"no command was recorded: {run.stderr}")
        self.assertEqual([record for record in run.commands() if not is_timed(record)][:5], [])
