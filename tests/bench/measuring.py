"""What the parts of the benchmark share: running a program under a variant, and printing a table."""
import dataclasses
import json
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import harness

SINGLE_THREADED = {"LP_NUM_THREADS": "0", "POCL_DEVICES": "basic"}
# The routes that `gpustamp run` takes.
ROUTES = {"vulkan": harness.Route.VULKAN_IMPLICIT, "opencl": harness.Route.OPENCL_LAYER}


@dataclasses.dataclass
class Measurement:
    wall_ns: int
    thread_ns: int
    peak_bytes: int
    trace_bytes: int = 0
    commands: int = 0  # that gpustamp timed or a floor layer saw, containers aside


def execute(command, env, scratch):
    usage = scratch / "usage"
    start_ns = time.monotonic_ns()
    run = harness.execute(["time", "-f", "%M", "-o", usage, *command], env, scratch, timeout=300)
    wall_ns = time.monotonic_ns() - start_ns
    if run.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))}: exit status {run.returncode}\n{run.stderr[-2000:]}")
    thread = re.search(r"^thread_ns (\d+)$", run.stdout, re.MULTILINE)
    return run, Measurement(wall_ns, int(thread[1]) if thread else 0, int(usage.read_text()) * 1024)


def timed_commands(trace):
    """A profiler that drops records would look cheap."""
    run = harness.execute([harness.GPUSTAMP, "report", trace, "--json", "--by", "kind"])
    report = json.loads(run.stdout)
    if report["lost"] or report["unmeasured"]:
        sys.exit(f"the trace is not whole: {report['lost']} {report['unmeasured']}")
    return report["commands"]


def measure(command, env=None, route=None):
    """With a route, under gpustamp with default settings but for `env`."""
    with tempfile.TemporaryDirectory(prefix="gpustamp-bench-") as name:
        scratch = Path(name)
        trace = scratch / "bench.gpustamp"
        # A peer may write in the working directory or the home folder.
        env = {key: str(value).replace("{scratch}", name) for key, value in (env or {}).items()}
        if route:
            env |= harness.route_environment(route, scratch) | {"GPUSTAMP_OUTPUT": trace}
        run, measurement = execute(command, env, scratch)
        measurement.commands = sum(map(int, re.findall(r"^floor: (\d+) commands$", run.stderr, re.MULTILINE)))
        if trace.exists():
            measurement.commands = timed_commands(trace)
        measurement.trace_bytes = sum(file.stat().st_size for file in scratch.rglob("*") if file.is_file()
                                      and file.name != "usage" and file.suffix != ".icd")
        return measurement


def medians(repeats, **variants):
    """Takes the variants, which are functions that measure, in turn. Gives each one's median of each figure."""
    runs = {name: [] for name in variants}
    for _ in range(repeats):
        for name, variant in variants.items():
            runs[name].append(dataclasses.astuple(variant()))
    return {name: Measurement(*map(statistics.median, zip(*figures))) for name, figures in runs.items()}


def print_row(title, *cells):
    print(f"{title:<44}" + "".join(f"{cell:>13}" for cell in cells).rstrip(), flush=True)


def print_heading(words, *titles):
    print(f"\n{words}")
    print_row(*titles)


def against(value, target, at_least=False):
    """The cells for a target, if there is one."""
    return [f"{target:g}", "met" if (value >= target if at_least else value <= target) else "MISSED"] if target else ["", ""]
