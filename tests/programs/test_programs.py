"""Real programs under `gpustamp run`: their output is unchanged, and other tools count the same work."""
import collections
import os
import re
import shutil
import subprocess
from pathlib import Path

import harness
from harness import Route

CAPTURE_LAYER = "VK_LAYER_LUNARG_gfxreconstruct"
VULKAN_WORK = re.compile(r"vkCmd(Dispatch|Draw|Copy(Buffer|Image)|Blit|Resolve|Fill|Update|Clear)")
POCL_KINDS = {"ndrange": "dispatch", "read": "copy", "write": "copy", "copy": "copy", "fill": "fill"}


def ffmpeg(device, filters):
    return ["ffmpeg", "-v", "error", "-init_hw_device", device, "-filter_hw_device", "gpu", "-f", "lavfi",
            "-i", "testsrc2=s=320x240:r=10:d=1", "-vf", filters, "-f", "md5", "-"]


def submitted_buffers(submit):
    return (submit.get("pCommandBuffers")
            or [info["commandBuffer"] for info in submit.get("pCommandBufferInfos") or []])


def count_executions(calls):
    """A capture lists what was recorded; this counts each command once per submission."""
    recorded = {}
    executed = collections.Counter()
    for call in calls:
        name, arguments = call["name"], call["args"]
        if name == "vkBeginCommandBuffer":
            recorded[arguments["commandBuffer"]] = []
        elif VULKAN_WORK.match(name):
            recorded[arguments["commandBuffer"]].append(name)
        elif name.startswith("vkQueueSubmit"):
            for submit in arguments["pSubmits"] or []:
                for buffer in submitted_buffers(submit):
                    executed.update(recorded[buffer])
    return dict(executed)


class ProgramCase(harness.TestCase):
    def require(self, api, *tools):
        for tool in tools:
            if not shutil.which(tool):
                self.skip_for_driver(api, f"{tool} is not installed")

    def profile(self, command, env=None, stable=lambda stdout: stdout):
        """`stable` strips from the output whatever changes between bare runs."""
        bare = self.run_program(command, env=env)
        run = self.run_program(command, Route.LAUNCHER, env=env, output=".gpustamp")
        self.assertEqual(stable(run.stdout), stable(bare.stdout))
        self.assert_all_timed(run)
        return run


class Vulkan(ProgramCase):
    def captured_calls(self, command, env):
        self.require("vulkan", "gfxrecon-convert")
        capture, listing = self.scratch / "capture.gfxr", self.scratch / "capture.jsonl"
        self.run_program(command, below=[harness.installed_layer(CAPTURE_LAYER)],
                         env={**env, "GFXRECON_CAPTURE_FILE": capture, "GFXRECON_CAPTURE_FILE_TIMESTAMP": "false"})
        self.run_program(["gfxrecon-convert", "--output", listing, capture])
        return [line["vkFunc"] for line in harness.load_records(listing) if "vkFunc" in line]

    def check(self, command, env=None):
        self.require("vulkan", command[0])
        run = self.profile(command, env)
        self.assertEqual(run.count("call"), count_executions(self.captured_calls(command, env or {})))
        return run

    def start_display(self):
        self.require("vulkan", "Xvfb")
        server = subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"], text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.addCleanup(server.communicate)
        self.addCleanup(server.terminate)
        number = server.stdout.readline().strip()
        self.assertTrue(number, "Xvfb did not start")
        return {"DISPLAY": f":{number}", "WAYLAND_DISPLAY": None}

    def test_vkcube_gives_one_draw_for_each_frame(self):
        command, display = ["vkcube", "--c", 30], self.start_display()
        if harness.execute(command, display).returncode != 0:
            self.skip_for_driver("vulkan", "it cannot present to Xvfb")
        run = self.check(command, display)
        self.assertEqual(list(run.count("submit", "draw").values()), [1] * 30)
        self.assertEqual([record["frame"] for record in run.commands("draw")], list(range(30)))
        self.assertIn("vkQueuePresentKHR", [record["call"] for record in run.records if record["type"] == "host"])

    def test_ffmpeg_compute_filters(self):
        run = self.check(ffmpeg("vulkan=gpu:0", "format=rgba,hwupload,gblur_vulkan,hflip_vulkan,hwdownload,format=rgba"))
        self.assertRegex(run.stdout, r"^MD5=\w{32}\n$")
        self.assertEqual(len(run.commands("dispatch")), 30)
        self.assertTrue([name for name in run.names("dispatch") if "gblur" in name])

    def test_ffmpeg_libplacebo_with_its_own_timestamps(self):
        run = self.check(ffmpeg("vulkan=gpu:0",
                                "format=yuv420p,hwupload,libplacebo=w=640:h=480,hwdownload,format=yuv420p"))
        self.assertRegex(run.stdout, r"^MD5=\w{32}\n$")
        self.assertTrue([record for record in run.commands() if record.get("labels")])

    def test_opengl_over_zink(self):
        env = {**self.start_display(), "LIBGL_ALWAYS_SOFTWARE": "1", "GALLIUM_DRIVER": "zink"}
        command = ["glmark2", "--validate", "--size", "200x150"]
        self.require("vulkan", command[0])
        if "zink" not in harness.execute([*command, "-b", "clear"], env).stdout:
            self.skip_for_driver("vulkan", "Zink does not run on it")
        run = self.profile(command, env)
        # Zink's transfers depend on how its threads interleave; its draws do not.
        captured = count_executions(self.captured_calls(command, env))
        self.assertEqual(run.count("call", "draw"), {call: count for call, count in captured.items() if "Draw" in call})
        self.assertGreater(len(run.commands("draw")), 100)
        self.assertIn("Zink gives its pipelines no names", run.stderr)

    def test_llama_cpp(self):
        llama, model = os.environ.get("GPUSTAMP_TEST_LLAMA"), os.environ.get("GPUSTAMP_TEST_MODEL")
        if not (llama and model):
            self.skipTest("GPUSTAMP_TEST_LLAMA and GPUSTAMP_TEST_MODEL do not name a llama-simple and a model")
        run = self.check([llama, "-m", model, "-n", 16, "-ngl", 99, "hello"], {"GGML_VK_VISIBLE_DEVICES": "0"})
        self.assertIn("hello", run.stdout)
        self.assertIn("rope_norm_f32", run.names("dispatch"))
        self.assertEqual([name for name in run.names("dispatch") if name == "main" or name.startswith("compute_")], [])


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
