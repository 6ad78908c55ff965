"""Runs the scenarios of opencl-scenario."""
import tempfile
from pathlib import Path

import harness
from harness import Route

FAKE_DRIVER = harness.program("libfake-opencl.so")


class OpenCLCase(harness.TestCase):
    route = Route.OPENCL_SHIM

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
        return harness.Run(0, "", "", 0, records=[r for r in run.commands() if "unmeasured" not in r]).names()
