#!/usr/bin/env python3
"""Measure how often `gpustamp diff --fail-above` fails: on unchanged code, and on code made 20% slower.

`simulated` uses seeded traces. `real` runs six kernels in each API, and llama.cpp if GPUSTAMP_TEST_LLAMA and
GPUSTAMP_TEST_MODEL name a llama-simple and a model. It records blocks of runs, as `run --repeat` does, and
compares every two blocks ("in a row") and sides drawn at random from all runs ("mixed"). The pairs share
runs, so a rate is less sure than their number suggests.
"""
import argparse
import dataclasses
import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import harness
import measuring

# By how many percent the first kernel and the others are slower.
CHANGES = {"unchanged": (0, 0), "one slower": (20, 0), "all slower": (20, 20)}
# A call takes about half a millisecond on lavapipe and PoCL.
STEPS = {"Vulkan": 3000, "OpenCL": 700}
MOST_PAIRS = 100


@dataclasses.dataclass(frozen=True)
class Model:
    """See tests/diff/simulate.c."""
    runs: int = 7
    kernels: int = 20
    common: float = 3
    own: float = 2
    runs_after: int = None


MODELS = [Model(), Model(runs=5), Model(runs=3), Model(runs=2), Model(runs=10),
          Model(runs=10, runs_after=2), Model(runs=10, runs_after=4),
          Model(kernels=1), Model(kernels=60), Model(common=1, own=1, runs=5), Model(common=6), Model(common=0, own=5)]


def fails(folder, before, after, limit):
    """Whether the gate fails on two traces, given as bytes."""
    (folder / "before.gpustamp").write_bytes(before)
    (folder / "after.gpustamp").write_bytes(after)
    run = harness.execute([harness.GPUSTAMP, "diff", "before.gpustamp", "after.gpustamp", "--fail-above", limit], cwd=folder)
    if run.returncode not in (0, 1):
        raise RuntimeError(run.stderr)
    return run.returncode == 1


def simulate(seed, runs, model, change):
    words = [harness.program("simulate-runs"), seed, runs, model.kernels, model.common, model.own, *change]
    return subprocess.run([str(word) for word in words], stdout=subprocess.PIPE, check=True).stdout


def simulated_rate(folder, model, change, limit, pairs):
    return sum(fails(folder, simulate(2 * pair, model.runs, model, (0, 0)),
                     simulate(2 * pair + 1, model.runs_after or model.runs, model, change), limit)
               for pair in range(pairs)) / pairs


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def measure_simulated(folder, options):
    print_row("Runs", "Kernels", "Common drift", "Own drift", "unchanged, limit 0", *CHANGES)
    print_row(*["--:"] * 8)
    for model in MODELS:
        cases = [((0, 0), 0)] + [(change, options.limit) for change in CHANGES.values()]
        print_row(f"{model.runs} and {model.runs_after or model.runs}", model.kernels, f"{model.common}%", f"{model.own}%",
                  *(f"{simulated_rate(folder, model, *case, options.pairs):.1%}" for case in cases))


def record(folder, command):
    run = harness.execute([harness.GPUSTAMP, "run", "-o", "run.gpustamp", "--", *command],
                          {"GGML_VK_VISIBLE_DEVICES": os.environ.get("GGML_VK_VISIBLE_DEVICES", "0")}, folder)
    if run.returncode != 0:
        raise RuntimeError(run.stderr)
    return (folder / "run.gpustamp").read_bytes()


def record_blocks(folder, commands, runs, seconds):
    """Blocks of runs for each change, in turn while time allows, but enough for one pair of each."""
    started = time.monotonic()
    record(folder, commands["unchanged"])  # fills the driver's caches
    blocks = {change: [] for change in commands}
    order = [change for other in list(commands)[1:] or ["unchanged"] for change in ("unchanged", other)]
    for done, change in enumerate(itertools.cycle(order)):
        if done >= len(order) and (time.monotonic() - started) * (done + 1) / done > seconds:
            return blocks
        blocks[change].append([record(folder, commands[change]) for _ in range(runs)])


def in_a_row(blocks, change, chance):
    pairs = [pair for pair in itertools.product(blocks["unchanged"], blocks[change]) if pair[0] is not pair[1]]
    return chance.sample(pairs, min(len(pairs), MOST_PAIRS))


def mixed(blocks, change, chance):
    runs = len(blocks[change][0])
    for _ in range(MOST_PAIRS):
        before = chance.sample(sum(blocks["unchanged"], []), runs)
        yield before, chance.sample([run for run in sum(blocks[change], []) if run not in before], runs)


def real_programs():
    programs = {api: {change: [harness.program(f"diff-{api.lower()}"), *(steps * (100 + more) // 100 for more in percents)]
                      for change, percents in CHANGES.items()} for api, steps in STEPS.items()}
    llama, model = os.environ.get("GPUSTAMP_TEST_LLAMA"), os.environ.get("GPUSTAMP_TEST_MODEL")
    if llama and model:
        programs["llama.cpp"] = {"unchanged": [llama, "-m", model, "-n", 16, "-ngl", 99, "hello"]}
    return programs


def measure_real(folder, options):
    print_row("Program", "Runs recorded", "Order", *CHANGES)
    print_row("---", "--:", "---", *["--:"] * 3)
    programs = real_programs()
    for title, commands in programs.items():
        blocks = record_blocks(folder, commands, options.runs, options.seconds / len(programs))
        for order, choose in ("in a row", in_a_row), ("mixed", mixed):
            cells = dict.fromkeys(CHANGES, "")
            for change in blocks:
                results = [fails(folder, b"".join(before), b"".join(after), options.limit)
                           for before, after in choose(blocks, change, random.Random(1))]
                cells[change] = f"{sum(results)} of {len(results)}"
            print_row(title, sum(map(len, blocks.values())) * options.runs, order, *cells.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", choices=["simulated", "real"])
    parser.add_argument("--limit", default="5", help="for --fail-above")
    parser.add_argument("--pairs", type=int, default=200, help="simulated pairs for each rate")
    parser.add_argument("--runs", type=int, default=7, help="real runs a side")
    parser.add_argument("--seconds", type=float, default=180, help="for recording real runs")
    parser.add_argument("--threaded", action="store_true",
                        help="let drivers that run on the CPU use every core, which makes them feel other load far more")
    options = parser.parse_args()
    if not options.threaded:
        os.environ.update(measuring.SINGLE_THREADED)
    with tempfile.TemporaryDirectory(prefix="gpustamp-rates-") as folder:
        (measure_real if options.source == "real" else measure_simulated)(Path(folder), options)


if __name__ == "__main__":
    main()
