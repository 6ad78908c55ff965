"""Programs that probe the OpenCL API get the same answers by every route."""
import os
import re

import harness
from harness import PIGLIT


class Probes(harness.TestCase):
    def assert_same_by_every_route(self, command, outcome, env=None):
        bare = self.run_program(command, status=None, env=env)
        for route in harness.OPENCL_ROUTES:
            with self.subTest(program=command[0], route=route.name):
                self.assertEqual(outcome(self.run_program(command, route, status=None, env=env)), outcome(bare))
        return bare

    def test_clinfo(self):
        # PoCL derives sizes from the free memory, unless it is given a limit.
        command = ["env", "POCL_MEMORY_LIMIT=1", "clinfo", "--all-props"]
        bare = self.assert_same_by_every_route(
            command, lambda run: (run.returncode, re.sub(r"\d+MHz", "", run.stdout)))
        self.assertIn("Device Name", bare.stdout)

    def test_piglit(self):
        if not PIGLIT.exists():
            self.skip_for_driver("opencl", "piglit is missing; scripts/test unpacks it")
        libraries = ":".join(filter(None, [str(PIGLIT / "lib"), os.environ.get("LD_LIBRARY_PATH")]))
        passed = 0
        for program in sorted(PIGLIT.glob("bin/cl-api-*")):
            bare = self.assert_same_by_every_route(
                [program], lambda run: (run.returncode, re.findall(r"^PIGLIT: .*", run.stdout, re.MULTILINE)),
                {"LD_LIBRARY_PATH": libraries})
            passed += '"result": "pass"' in bare.stdout
        self.assertGreater(passed, 0)
