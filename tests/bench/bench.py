#!/usr/bin/env python3
"""Measure what gpustamp costs, beside the floor: the same program timed by hand, keeping nothing.

Each process is pinned to one core, with the CPU drivers single-threaded, and timed as a whole, so that
background and exit-time work count. Figures are medians of interleaved runs. Set GPUSTAMP_TEST_LLAMA to a
llama-simple and GPUSTAMP_TEST_MODEL to a model to include llama.cpp.
"""
import argparse
import os
import shlex
from pathlib import Path

import measuring
import per_command
import programs
import resources

import harness

PARTS = [(per_command.WORKLOADS, per_command.run), (per_command.THREADED, per_command.run_threads),
         (programs.PROGRAMS, programs.run), (["memory"], resources.run_memory), (["start-up"], resources.run_start_up),
         (["reading"], resources.run_reading)]
NAMES = [name for names, _ in PARTS for name in names]


def find(folder, pattern):
    if found := sorted(Path(folder).resolve().rglob(pattern)):
        return found[0]
    raise argparse.ArgumentTypeError(f"there is no {pattern} under {folder}")


def intercept_layer(folder):
    """Intel's OpenCL Intercept Layer, writing a full trace."""
    return {"LD_PRELOAD": find(folder, "libOpenCL.so*"), "CLI_ChromePerformanceTiming": 1, "CLI_SuppressLogging": 1,
            "CLI_DumpDir": "{scratch}"}


def vulkan_profiler(folder):
    """VulkanProfiler, writing a trace of every command at each submit."""
    return harness.layer_environment([find(folder, "VkLayer_profiler_layer.json")]) | {
        "VKPROF_output": "trace", "VKPROF_sampling_mode": "drawcall", "VKPROF_frame_delimiter": "submit",
        "VKPROF_frame_count": 0}


def peer(known):
    def folder_or_variables(text):
        words = shlex.split(text)
        variables = dict(word.split("=", 1) for word in words if "=" in word)
        folders = [word for word in words if "=" not in word]
        return (known(folders[0]) if folders else {}) | variables
    return folder_or_variables


def positive(kind):
    def positive_number(text):
        if kind(text) <= 0:
            raise ValueError(text)
        return kind(text)
    return positive_number


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", default=[""],
                        help=f"names, or their beginnings, among: {', '.join(NAMES)} (default: all)")
    parser.add_argument("--repeats", type=positive(int), default=5, help="runs of each variant (default: 5)")
    parser.add_argument("--scale", type=positive(float), default=1, help="multiplies the number of commands")
    parser.add_argument("--core", type=int, choices=sorted(os.sched_getaffinity(0)), metavar="CORE",
                        default=max(os.sched_getaffinity(0)), help="the core to pin to (default: the last)")
    for api, known in ("vulkan", vulkan_profiler), ("opencl", intercept_layer):
        parser.add_argument(f"--peer-{api}", type=peer(known), default={}, metavar="'FOLDER VAR=VALUE ...'",
                            help=f"where this is installed: {known.__doc__} Variables are added; alone, they enable "
                                 "any other profiler. Use absolute paths.")
    options = parser.parse_args()
    for wanted in options.workloads:
        if not any(name.startswith(wanted) for name in NAMES):
            parser.error(f"no workload begins with '{wanted}'")
    options.peers = {"vulkan": options.peer_vulkan, "opencl": options.peer_opencl}
    options.cores = os.sched_getaffinity(0)
    return options


def main():
    options = parse_options()
    os.sched_setaffinity(0, {options.core})
    os.environ.update(measuring.SINGLE_THREADED)
    for api in measuring.ROUTES:
        print(f"{api}: {harness.driver_name(api)}")
    print(f"Medians of {options.repeats}.")
    for names, run in PARTS:
        if chosen := [name for name in names if name.startswith(tuple(options.workloads))]:
            run(chosen, options)


if __name__ == "__main__":
    main()
