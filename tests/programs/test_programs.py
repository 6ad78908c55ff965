"""Real Vulkan programs under `gpustamp run`: their output is unchanged, and other tools count the same work."""
import collections
import os
import re
import subprocess

import harness
from program_case import ProgramCase, ffmpeg

VULKAN_WORK = re.compile(r"vkCmd(Dispatch|Draw|Copy(Buffer|Image)|Blit|Resolve|Fill|Update|Clear)")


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


class Vulkan(ProgramCase):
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
