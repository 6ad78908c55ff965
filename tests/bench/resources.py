"""Memory and start-up added to a program, and the cost of reading a long trace."""
import dataclasses
import tempfile
from pathlib import Path

from measuring import against, execute, measure, medians, print_heading, print_row
from per_command import WORKLOADS, Workload

import harness

MB = 10**6


def added(workload, field, repeats, mode="bare"):
    runs = medians(repeats, base=lambda: measure(workload.command(mode), workload.settings), profiled=lambda: workload.profiled(mode))
    return getattr(runs["profiled"], field) - getattr(runs["base"], field)


def print_slope(title, small, large, units, **modes):
    print_row(title, f"{(added(large, 'peak_bytes', 1, **modes) - added(small, 'peak_bytes', 1, **modes)) / units:,.0f} B")


def run_memory(_, options):
    print_heading("Peak memory added.", "Workload", "Added", "Target", "")
    for name in "vulkan-batch", "opencl-batch":
        for batches in 1000, 10_000:
            workload = dataclasses.replace(WORKLOADS[name], batches=batches).scaled(options.scale)
            megabytes = added(workload, "peak_bytes", 1) / MB
            print_row(f"{workload.title}, {workload.commands:,}", f"{megabytes:.1f} MB", *against(megabytes, 16))
    count = max(2, round(10_000 * min(options.scale, 1)))
    one, few, many = (Workload("vulkan", "live buffers", size, buffers, "buffers", buffers)
                      for size, buffers in [(1, 1), (1, count), (101, count)])
    print_slope("Vulkan, each live command buffer", one, few, count - 1)
    print_slope("Vulkan, each recorded command", few, many, 100 * count)
    # The single-threaded device of PoCL 3.1 hangs on a user event.
    small, large = (Workload("opencl", "pending", 1000, batches, settings={"POCL_DEVICES": "pthread"})
                    for batches in (1, 1 + max(1, count // 500)))
    print_slope("OpenCL, each pending command", small, large, large.commands - small.commands, mode="pending")


def run_start_up(_, options):
    print_heading("Time added to a program with one command, the summary and exit included.", "Workload", "Added", "Target", "")
    for name in "vulkan-single", "opencl-single":
        workload = WORKLOADS[name].scaled(0)
        workload.profiled()
        ms = added(workload, "wall_ns", 8 * options.repeats + 1) / 10**6
        print_row(workload.title, f"{ms:.1f} ms", *against(ms, 5))


def run_reading(_, options):
    records = max(1000, round(10**7 * options.scale))
    print_heading(f"Reading {records:,} records.", "Command", "Time", "Records/s", "Peak memory", "Target", "")
    with tempfile.TemporaryDirectory(prefix="gpustamp-bench-") as name:
        scratch = Path(name)
        execute([harness.program("bench-trace"), "big.gpustamp", records], {}, scratch)

        def timed(*words):
            def once():
                for old in scratch.glob("out.*"):
                    old.unlink()
                return execute([harness.GPUSTAMP, words[0], "big.gpustamp", *words[1:]], {}, scratch)[1]
            result = medians(min(options.repeats, 3), once=once)["once"]
            seconds = result.wall_ns / 1e9
            return seconds, [" ".join(words), f"{seconds:.2f} s", f"{records / seconds / 1e6:.1f} M", f"{result.peak_bytes / MB:.0f} MB"]

        seconds, cells = timed("report")
        print_row(*cells, *against(seconds, 1))
        for words in ("report", "--html", "out.html"), ("top",), ("diff", "big.gpustamp"):
            print_row(*timed(*words)[1])
        for extension, millions in ("gpustamp", 2), ("jsonl", 2), ("csv", 2), ("json", 2), ("pftrace", 0.5):
            seconds, cells = timed("export", "-o", f"out.{extension}")
            print_row(*cells, *against(records / seconds / 1e6, millions, at_least=True))
