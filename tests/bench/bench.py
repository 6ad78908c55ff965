#!/usr/bin/env python3
"""Measure what gpustamp adds to each command, beside the floor: the same program timed by hand, keeping nothing.

Each process is pinned to one core, with the CPU drivers single-threaded, and timed as a whole, so that
background and exit-time work count. Figures are medians of interleaved runs.
"""
import argparse
import dataclasses
import os
import re
import shlex
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import harness

SINGLE_THREADED = {"LP_NUM_THREADS": "0", "POCL_DEVICES": "basic"}
ROUTES = {"vulkan": harness.Route.VULKAN_BY_NAME, "opencl": harness.Route.OPENCL_SHIM}


@dataclasses.dataclass(frozen=True)
class Workload:
    api: str
    title: str
    per_batch: int
    batches: int
    shape: tuple = ()
    thread_row: bool = False

    @property
    def commands(self):
        return self.per_batch * self.batches

    def command(self, mode):
        return [harness.program(f"bench-{self.api}"), *self.shape, self.per_batch, self.batches, mode]


WORKLOADS = {
    "vulkan-batch": Workload("vulkan", "Vulkan, 1,000 a submit", 1000, 1000, ("dispatches",), thread_row=True),
    "vulkan-single": Workload("vulkan", "Vulkan, 1 a submit", 1, 50_000, ("dispatches",)),
    "vulkan-resubmitted": Workload("vulkan", "Vulkan, 1,000 resubmitted", 1000, 1000, ("resubmitted",)),
    "vulkan-secondaries": Workload("vulkan", "Vulkan, 10 secondaries of 100", 1000, 1000, ("secondaries",)),
    "vulkan-draws": Workload("vulkan", "Vulkan, 1,000 draws a submit", 1000, 1000, ("draws",)),
    "opencl-batch": Workload("opencl", "OpenCL, 1,000 a clFinish", 1000, 1000),
    "opencl-single": Workload("opencl", "OpenCL, 1 a clFinish", 1, 1_000_000),
}


@dataclasses.dataclass
class Measurement:
    """One run, per command."""
    process_ns: float
    thread_ns: float
    trace_bytes: float


def check_trace(trace, workload):
    """A profiler that drops records would look cheap."""
    exported = trace.with_suffix(".jsonl")
    run = harness.execute([harness.GPUSTAMP, "export", trace, "-o", exported])
    if run.returncode != 0:
        sys.exit(f"{workload.title}: {run.stderr}")
    with exported.open("rb") as lines:
        timed = sum(b'"duration_ns"' in line and (b'"kind":"dispatch"' in line or b'"kind":"draw"' in line)
                    for line in lines)
    if timed != workload.commands:
        sys.exit(f"{workload.title}: the trace times {timed:,} of {workload.commands:,} commands")


def measure(workload, variant, peer):
    with tempfile.TemporaryDirectory(prefix="gpustamp-bench-") as name:
        scratch = Path(name)
        trace = scratch / "bench.gpustamp"
        env = {}
        if variant == "gpustamp":
            env |= harness.route_environment(ROUTES[workload.api], scratch) | {"GPUSTAMP_OUTPUT": trace}
        elif variant == "peer":
            env |= peer

        start_ns = time.monotonic_ns()
        run = harness.execute(workload.command("floor" if variant == "floor" else "bare"), env, scratch)
        process_ns = time.monotonic_ns() - start_ns
        if run.returncode != 0:
            sys.exit(f"{workload.title}, {variant}: exit status {run.returncode}\n{run.stderr}")
        if variant == "gpustamp":
            check_trace(trace, workload)
        thread = re.search(r"^thread_ns (\d+)$", run.stdout, re.MULTILINE)
        totals = process_ns, int(thread[1]) if thread else 0, trace.stat().st_size if trace.exists() else 0
        return Measurement(*(total / workload.commands for total in totals))


def measure_all(workload, repeats, peer):
    variants = ["bare", "floor", "gpustamp"] + (["peer"] if peer else [])
    # Fills the driver's shader cache and the page cache.
    measure(dataclasses.replace(workload, batches=1), "floor", peer)
    runs = {variant: [] for variant in variants}
    for _ in range(repeats):
        for variant in variants:
            runs[variant].append(measure(workload, variant, peer))
    return runs


def print_row(title, *cells):
    print(f"{title:<32}" + "".join(f"{cell:>13}" for cell in cells).rstrip(), flush=True)


def print_figures(title, runs, field, trace_bytes):
    median = {variant: statistics.median(getattr(run, field) for run in runs[variant]) for variant in runs}
    floor_ns = median["floor"] - median["bare"]

    def added(variant):
        if variant not in median:
            return []
        added_ns = median[variant] - median["bare"]
        return [f"{added_ns:+,.0f}", f"{added_ns / floor_ns:.2f}x" if floor_ns > 0 else "-"]

    print_row(title, f"{median['bare']:,.0f}", f"{floor_ns:+,.0f}", *added("gpustamp"), trace_bytes, *added("peer"))


def assignments(text):
    return dict(word.split("=", 1) for word in shlex.split(text))


def positive(kind):
    def positive_number(text):
        if kind(text) <= 0:
            raise ValueError(text)
        return kind(text)
    return positive_number


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", default=[""],
                        help=f"names, or their beginnings, among: {', '.join(WORKLOADS)} (default: all)")
    parser.add_argument("--repeats", type=positive(int), default=5, help="runs of each variant (default: 5)")
    parser.add_argument("--scale", type=positive(float), default=1, help="multiplies the number of commands")
    parser.add_argument("--core", type=int, choices=sorted(os.sched_getaffinity(0)), metavar="CORE",
                        default=max(os.sched_getaffinity(0)), help="the core to pin to (default: the last)")
    for api in ROUTES:
        parser.add_argument(f"--peer-{api}", type=assignments, default={}, metavar="'VAR=VALUE ...'",
                            help="the environment that enables another profiler; use absolute paths")
    options = parser.parse_args()
    for wanted in options.workloads:
        if not any(name.startswith(wanted) for name in WORKLOADS):
            parser.error(f"no workload begins with '{wanted}'")
    return options


def main():
    options = parse_options()
    workloads = [dataclasses.replace(workload, batches=max(1, round(workload.batches * options.scale)))
                 for name, workload in WORKLOADS.items() if name.startswith(tuple(options.workloads))]
    peers = {"vulkan": options.peer_vulkan, "opencl": options.peer_opencl}
    os.sched_setaffinity(0, {options.core})
    os.environ.update(SINGLE_THREADED)

    for api in dict.fromkeys(workload.api for workload in workloads):
        print(f"{api}: {harness.driver_name(api)}")
    print(f"Nanoseconds per command, medians of {options.repeats}. Bare includes start-up; + is added to bare.\n")
    print_row("Workload", "Bare", "Floor", "gpustamp", "to floor", "Bytes/record",
              *(["Peer", "to floor"] if any(peers.values()) else []))
    for workload in workloads:
        runs = measure_all(workload, options.repeats, peers[workload.api])
        trace_bytes = statistics.median(run.trace_bytes for run in runs["gpustamp"])
        print_figures(workload.title, runs, "process_ns", f"{trace_bytes:.1f}")
        if workload.thread_row:
            print_figures("  on the program's thread", runs, "thread_ns", "")


if __name__ == "__main__":
    main()
