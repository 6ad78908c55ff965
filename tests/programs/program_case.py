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
