"""Time added to each near-empty command, beside the floor, and with several threads."""
import dataclasses
import os
import sys

import measuring
from measuring import against, measure, medians, print_heading, print_row

import harness


@dataclasses.dataclass(frozen=True)
class Workload:
    api: str
    title: str
    per_batch: int
    batches: int
    shape: str = "dispatches"
    count: int = 1  # of pipelines, command buffers or threads
    target: float = None
    thread_target: float = None
    floor: str = "floor"
    settings: dict = None
    route: harness.Route = None

    @property
    def commands(self):
        return self.per_batch * self.batches

    def scaled(self, scale):
        count = self.count if self.count < 100 else max(1, min(self.count, round(self.count * scale)))
        return dataclasses.replace(self, batches=max(1, round(self.batches * scale)), count=count)

    def command(self, mode="bare"):
        shape = [self.shape] if self.api == "vulkan" else []
        return [harness.program(f"bench-{self.api}"), *shape, self.per_batch, self.batches, self.count, mode]

    def profiled(self, mode="bare"):
        measurement = measure(self.command(mode), self.settings, self.route or measuring.ROUTES[self.api])
        expected = 0 if self.shape == "recording" else self.commands * (self.count if self.api == "opencl" else 1)
        if measurement.commands != expected:
            sys.exit(f"{self.title}: the trace times {measurement.commands:,} of {expected:,} commands")
        return measurement


WORKLOADS = {
    "vulkan-batch": Workload("vulkan", "Vulkan, 1,000 a submit", 1000, 1000, target=1.15, thread_target=1.7),
    "vulkan-single": Workload("vulkan", "Vulkan, 1 a submit", 1, 50_000, target=1.25),
    "vulkan-resubmitted": Workload("vulkan", "Vulkan, 1,000 resubmitted", 1000, 1000, "resubmitted"),
    "vulkan-secondaries": Workload("vulkan", "Vulkan, 10 secondaries of 100", 1000, 1000, "secondaries"),
    "vulkan-draws": Workload("vulkan", "Vulkan, 1,000 draws a submit", 1000, 1000, "draws"),
    "vulkan-statistics": Workload("vulkan", "Vulkan, 1,000 with statistics", 1000, 500, floor="statistics",
                                  settings={"GPUSTAMP_COUNTERS": "statistics"}),
    "vulkan-sampled": Workload("vulkan", "Vulkan, 1,000 sampled at 100 Hz", 1000, 1000, settings={"GPUSTAMP_SAMPLE": 100}),
    "vulkan-pipelines": Workload("vulkan", "Vulkan, 10,000 pipelines", 1000, 1000, "pipelines", 10_000),
    "vulkan-buffers": Workload("vulkan", "Vulkan, 10,000 live buffers of 20", 20, 30_000, "buffers", 10_000),
    "opencl-batch": Workload("opencl", "OpenCL, 1,000 a clFinish", 1000, 2000, target=2),
    "opencl-single": Workload("opencl", "OpenCL, 1 a clFinish", 1, 2_000_000, target=2),
    "opencl-shim": Workload("opencl", "OpenCL, 1,000 through the ICD shim", 1000, 2000, target=2,
                            route=harness.Route.OPENCL_SHIM),
}


def print_figures(title, runs, field, commands, target, sizes):
    ns = {variant: getattr(run, field) / commands for variant, run in runs.items()}
    floor_ns = ns["floor"] - ns["bare"]

    def added(variant):
        added_ns = ns[variant] - ns["bare"]
        return [f"{added_ns:+,.0f}", f"{added_ns / floor_ns:.2f}x" if floor_ns > 0 else "-",
                f"{runs[variant].trace_bytes / commands:.1f}" if sizes else ""]

    ratio = (ns["gpustamp"] - ns["bare"]) / floor_ns if floor_ns > 0 else float("inf")
    print_row(title, f"{ns['bare']:,.0f}", f"{floor_ns:+,.0f}", *added("gpustamp"), *against(ratio, target),
              *(added("peer") if "peer" in runs else []))


def run(names, options):
    print_heading("Nanoseconds for each command. Bare includes start-up; + is added to bare.", "Workload", "Bare", "Floor",
                  "gpustamp", "to floor", "B/record", "Target", "",
                  *(["Peer", "to floor", "B/record"] if any(options.peers.values()) else []))
    for workload in (WORKLOADS[name].scaled(options.scale) for name in names):
        variants = {"bare": lambda: measure(workload.command()), "floor": lambda: measure(workload.command(workload.floor)),
                    "gpustamp": workload.profiled}
        if options.peers[workload.api] and workload.target and not workload.route:
            variants["peer"] = lambda: measure(workload.command(), options.peers[workload.api])
        # Fills the driver's shader cache and the page cache.
        measure(workload.scaled(0).command(workload.floor))
        runs = medians(options.repeats, **variants)
        print_figures(workload.title, runs, "wall_ns", workload.commands, workload.target, True)
        if workload.thread_target:
            print_figures("  on the program's thread", runs, "thread_ns", workload.commands, workload.thread_target, False)


THREADED = {"threads-vulkan": Workload("vulkan", "Vulkan, recording 1,000 a buffer", 1000, 8000, "recording"),
            "threads-opencl": Workload("opencl", "OpenCL, 1,000 a clFinish", 1000, 2000)}
THREADS = 8


def run_threads(names, options):
    print_heading(f"CPU nanoseconds for each call on the program's threads, on {len(options.cores)} cores.", "Workload",
                  "Bare, 1", f"Bare, {THREADS}", "Added, 1", f"Added, {THREADS}", f"{THREADS} to 1", "Target", "")
    os.sched_setaffinity(0, options.cores)
    for name in names:
        one = THREADED[name].scaled(options.scale)
        many = dataclasses.replace(one, batches=max(1, one.batches // THREADS), count=THREADS)
        runs = medians(options.repeats, bare_one=lambda: measure(one.command()), bare_many=lambda: measure(many.command()),
                       one=one.profiled, many=many.profiled)
        ns = {key: run.thread_ns / (many.commands * THREADS if "many" in key else one.commands) for key, run in runs.items()}
        added = [ns[key] - ns[f"bare_{key}"] for key in ("one", "many")]
        print_row(one.title, f"{ns['bare_one']:,.0f}", f"{ns['bare_many']:,.0f}", *(f"{value:+,.0f}" for value in added),
                  f"{added[1] / added[0]:.2f}x", *against(added[1] / added[0], 1.2))
    os.sched_setaffinity(0, {options.core})
