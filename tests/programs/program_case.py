"""Runs a real program bare and under `gpustamp run`."""
import shutil

import harness
from harness import Route


def ffmpeg(device, filters):
    return ["ffmpeg", "-v", "error", "-init_hw_device", device, "-filter_hw_device", "gpu", "-f", "lavfi",
            "-i", "testsrc2=s=320x240:r=10:d=1", "-vf", filters, "-f", "md5", "-"]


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

    def captured_calls(self, command, env, route=Route.BARE):
        """The Vulkan calls that reach the driver, as gfxreconstruct lists them."""
        self.require("vulkan", "gfxrecon-convert")
        capture, listing = self.scratch / "capture.gfxr", self.scratch / "capture.jsonl"
        self.run_program(command, route, below=[harness.installed_layer("VK_LAYER_LUNARG_gfxreconstruct")],
                         env={**env, "GFXRECON_CAPTURE_FILE": capture, "GFXRECON_CAPTURE_FILE_TIMESTAMP": "false"})
        self.run_program(["gfxrecon-convert", "--output", listing, capture])
        return [line["vkFunc"] for line in harness.load_records(listing) if "vkFunc" in line]
