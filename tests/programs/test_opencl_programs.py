"""Real OpenCL programs under `gpustamp run`: their output is unchanged, and PoCL counts the same work."""
import collections
import re
from pathlib import Path

import harness
from program_case import ProgramCase, ffmpeg

POCL_KINDS = {"ndrange": "dispatch", "read": "copy", "write": "copy", "copy": "copy", "fill": "fill"}


class OpenCL(ProgramCase):
    def check(self, command, **options):
        self.require("opencl", command[0])
        run = self.profile(command, **options)
        if harness.is_default_driver("opencl"):
            log = self.scratch / "pocl.txt"
            self.run_program(command, env={"POCL_TRACING": "text", "POCL_TRACING_OPT": log})
            completed = re.findall(r"\| (\w+) \| complete \|(?:.*name=(\w+))?", log.read_text())
            self.assertEqual(run.names("dispatch"), collections.Counter(name for _, name in completed if name))
            self.assertEqual(run.count("kind"), collections.Counter(POCL_KINDS[kind.split("_")[0]]
                                                                    for kind, _ in completed))
        return run

    def test_ffmpeg_filters(self):
        run = self.check(ffmpeg("opencl=gpu:0.0",
                                "format=yuv420p,hwupload,avgblur_opencl=3,unsharp_opencl,hwdownload,format=yuv420p"))
        self.assertRegex(run.stdout, r"^MD5=\w{32}\n$")
        self.assertEqual(run.count("kind"), {"dispatch": 90, "copy": 60})

    def test_clpeak_with_its_own_profiling(self):
        run = self.check(["clpeak", "--platform", 0, "--device", 0, "--kernel-latency"],
                         stable=lambda stdout: re.sub(r"[\d.]+ (us|MHz)", "", stdout))
        self.assertRegex(run.stdout, r"Kernel launch latency : [\d.]+ us")
        self.assertEqual(run.count("kind"), {"dispatch": 20002})

    def test_clblast(self):
        run = self.check(["clblast_test_xaxpy", "-q"])
        self.assertTrue(run.commands("dispatch") and run.commands("copy"))

    def test_pyopencl_with_its_own_timings(self):
        # Debian's PyOpenCL is for Debian's Python.
        run = self.check(["/usr/bin/python3", Path(__file__).with_name("sums_in_pyopencl.py")],
                         env={"PYOPENCL_NO_CACHE": "1"})
        self.assertEqual(run.stdout, f"{6 * sum(range(1000))}\n")
        self.assertEqual(run.count("kind"), {"dispatch": 5, "copy": 2})
        self.require_opencl_times()
        self.assertEqual([record["duration_ns"] for record in run.commands("dispatch")],
                         list(map(int, re.findall(r"^duration (\d+)$", run.stderr, re.MULTILINE))))
