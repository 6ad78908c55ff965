"""Runs the scenarios of opencl-scenario."""
import tempfile
from pathlib import Path

import harness
from harness import Route

FAKE_DRIVER = harness.program("libfake-opencl.so")

# Tests that rusticl 22 cannot pass, and why.
RUSTICL_GAPS = {
    "test_times_match_the_programs_own": "its timestamps are placeholders",
    "test_packets_are_printed_on_request": "its timestamps are placeholders",
    "test_a_failed_command_is_unmeasured": "its timestamps are placeholders",
    "test_threads_share_a_queue": "it panics when threads share a kernel",
    "test_work_in_an_exit_handler": "it crashes when used in an exit handler",
    "test_sub_devices_count_as_their_root": "clCreateSubDevices crashes",
    "test_queues_that_come_and_go_keep_their_own_numbers": "the program stalls without gpustamp too",
    "test_memory_stays_flat_without_a_wait": "the program stalls without gpustamp too",
}


class OpenCLCase(harness.TestCase):
    route = Route.OPENCL_SHIM

    def setUp(self):
        super().setUp()
        if self._testMethodName in RUSTICL_GAPS and harness.is_rusticl():
            self.skip_for_driver("opencl", RUSTICL_GAPS[self._testMethodName])

    def vendor_folder(self, **texts):
        """A new folder with NAME.icd for each NAME=TEXT."""
        folder = Path(tempfile.mkdtemp(prefix="vendors-", dir=self.scratch))
        for name, text in texts.items():
            (folder / f"{name}.icd").write_text(str(text), encoding="utf-8", newline="")
        return folder

    def scenario(self, name, *arguments, route=None, vendors=None, env=None, **options):
        """`vendors` stands for the user's OCL_ICD_VENDORS."""
        route = route or self.route
        env = ({"OCL_ICD_VENDORS": vendors} if vendors else {}) | (env or {})
        return self.run_program([harness.program("opencl-scenario"), name, *arguments], route, env=env,
                                api="opencl", **options)

    def unnoticed(self, name, *arguments, **options):
        """The profiled run, once it has printed what a bare one does."""
        bare = self.scenario(name, *arguments, route=Route.BARE, **options)
        run = self.scenario(name, *arguments, **options)
        self.assertEqual(run.stdout, bare.stdout)
        return run

    def fake(self, fault, name="fills", *arguments):
        return self.unnoticed(name, *arguments, vendors=self.vendor_folder(fake=FAKE_DRIVER), env={"FAKE_OPENCL": fault})

    def timed_names(self, run):
        return harness.Run(0, "", "", 0, records=list(filter(harness.is_timed, run.commands()))).names()
