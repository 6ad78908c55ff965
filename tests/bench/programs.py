"""Real programs in their steady state, beside a layer that only places the same stamps or events."""
import os
import shutil
import sys

import measuring
from measuring import against, measure, medians, print_heading, print_row

import harness

FLOORS = {"vulkan": lambda: harness.layer_environment([harness.BUILD / "tests/layers/floor-vulkan"]),
          "opencl": lambda: {"OPENCL_LAYERS": harness.program("libfloor-opencl.so")}}


def llama(tokens):
    program, model = os.environ.get("GPUSTAMP_TEST_LLAMA"), os.environ.get("GPUSTAMP_TEST_MODEL")
    return program and model and [program, "-m", model, "-n", tokens, "-ngl", 99, "hello"]


def ffmpeg(device, filters):
    return lambda frames: shutil.which("ffmpeg") and [
        "ffmpeg", "-v", "error", "-init_hw_device", device, "-filter_hw_device", "d", "-f", "lavfi", "-i",
        "testsrc2=s=320x240", "-frames:v", frames, "-vf", filters, "-f", "null", "-"]


# The API, the title, the command for a number of steps, and the steps of the long run.
PROGRAMS = {
    "programs-llama": ("vulkan", "llama.cpp, a token", llama, 200),
    "programs-ffmpeg-vulkan": ("vulkan", "ffmpeg on Vulkan, a frame", ffmpeg(
        "vulkan=d:0", "format=rgba,hwupload,gblur_vulkan,hflip_vulkan,hwdownload,format=rgba"), 100),
    "programs-ffmpeg-opencl": ("opencl", "ffmpeg on OpenCL, a frame", ffmpeg(
        "opencl=d:0.0", "format=yuv420p,hwupload,avgblur_opencl=3,unsharp_opencl,hwdownload,format=yuv420p"), 40),
    "programs-clblast": ("opencl", "CLBlast, a product, sum and norm", lambda steps: [harness.program("bench-clblast"), steps], 3000),
}
SHORT_STEPS = 2


def run(names, options):
    print_heading("Microseconds for each step: a long run less a short one.", "Program", "Bare", "Floor layer", "gpustamp",
                  "% over floor", "Target", "")
    env = {"GGML_VK_VISIBLE_DEVICES": os.environ.get("GGML_VK_VISIBLE_DEVICES", "0")}
    for name in names:
        api, title, command, steps = PROGRAMS[name]
        steps = SHORT_STEPS + max(1, round(steps * options.scale))
        if not command(steps):
            print_row(title, "not installed")
            continue
        measure(command(steps), env)
        ways = {"bare": (env, None), "floor": (env | FLOORS[api](), None), "gpustamp": (env, measuring.ROUTES[api])}
        runs = medians(options.repeats, **{f"{way} {count}": lambda way=way, count=count: measure(command(count), *ways[way])
                                           for count in (SHORT_STEPS, steps) for way in ways})
        if runs[f"floor {steps}"].commands != runs[f"gpustamp {steps}"].commands:
            sys.exit(f"{title}: the floor saw {runs[f'floor {steps}'].commands} commands, and gpustamp "
                     f"{runs[f'gpustamp {steps}'].commands}")
        us = {way: (runs[f"{way} {steps}"].wall_ns - runs[f"{way} {SHORT_STEPS}"].wall_ns) / (steps - SHORT_STEPS) / 1000
              for way in ways}
        percent = (us["gpustamp"] / us["floor"] - 1) * 100
        print_row(title, *(f"{value:,.0f}" for value in us.values()), f"{percent:+.1f}", *against(percent, 2))
