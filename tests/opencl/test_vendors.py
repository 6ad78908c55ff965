"""The shim lists the platforms that the loader alone would."""
import shutil

import harness
from opencl_case import FAKE_DRIVER, OpenCLCase

FAKE_LINE = "FAKE: 0 0 0 1\n"


class Vendors(OpenCLCase):
    def test_the_usual_platforms_and_no_trace(self):
        run = self.unnoticed("platforms", output=None)
        self.assertTrue(run.stdout)
        self.assertEqual((run.stderr, list(self.scratch.glob("*.gpustamp"))), ("", []))

    def test_a_folder_a_file_or_a_library(self):
        folder = self.vendor_folder(fake=f"{FAKE_DRIVER}\n")
        for vendors in (folder, folder / "fake.icd", "fake.icd", FAKE_DRIVER):
            with self.subTest(vendors):
                run = self.unnoticed("platforms", vendors=vendors, env={"OPENCL_VENDOR_PATH": folder})
                self.assertEqual(run.stdout, FAKE_LINE)

    def test_two_vendors_are_both_listed_and_profiled(self):
        other = shutil.copy(FAKE_DRIVER, self.scratch / "other.so")
        folder = self.vendor_folder(fake=f"{FAKE_DRIVER}\n", other=f"{other}\n")
        self.assertEqual(self.unnoticed("platforms", vendors=folder).stdout, FAKE_LINE * 2)
        self.assertEqual(self.timed_names(self.unnoticed("fills", vendors=folder)), {"clEnqueueFillBuffer": 3})

    def test_an_untidy_file(self):
        run = self.scenario("platforms", vendors=self.vendor_folder(fake=f"\ufeff\r\n {FAKE_DRIVER} \r\n\r\n"))
        self.assertEqual((run.stdout, run.stderr), (FAKE_LINE, ""))

    def test_a_broken_vendor_costs_only_itself(self):
        folder = self.vendor_folder(fake=str(FAKE_DRIVER), empty="", missing="libabsent.so\n", foreign="libm.so.6\n")
        run = self.scenario("platforms", vendors=folder)
        self.assertEqual(run.stdout, FAKE_LINE)
        for name in ("empty.icd", "libabsent.so", "libm.so.6"):
            self.assertIn(name, run.stderr)

    def test_no_copy_of_the_shim_is_taken_for_a_vendor(self):
        copy = shutil.copy(harness.LIBRARY, self.scratch)
        folder = self.vendor_folder(fake=str(FAKE_DRIVER), shim=str(harness.LIBRARY), copy=str(copy))
        run = self.scenario("fills", vendors=folder)
        self.assertEqual(self.timed_names(run), {"clEnqueueFillBuffer": 3})
        self.assertEqual(self.scenario("platforms", vendors=folder).stdout, FAKE_LINE)

    def test_disabled(self):
        run = self.unnoticed("queue_queries", env={"GPUSTAMP_DISABLE": "1"})
        self.assertEqual((run.stderr, run.trace.exists()), ("", False))
