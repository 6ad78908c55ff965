"""Runs the scenarios of opencl-scenario."""
import harness
from harness import Route

FAKE_DRIVER = harness.program("libfake-opencl.so")


class OpenCLCase(harness.TestCase):
    def scenario(self, name, *arguments, route=Route.OPENCL_SHIM, vendors=None, env=None, **options):
        """`vendors` stands for the user's OCL_ICD_VENDORS."""
        variable = "OCL_ICD_VENDORS" if route is not Route.OPENCL_SHIM else "GPUSTAMP_OPENCL_VENDORS"
        env = ({variable: vendors} if vendors else {}) | (env or {})
        return self.run_program([harness.program("opencl-scenario"), name, *arguments], route, env=env,
                                api="opencl", **options)

    def unnoticed(self, name, *arguments, **options):
        """The profiled run, once it has printed what a bare one does."""
        bare = self.scenario(name, *arguments, route=Route.BARE, **options)
        run = self.scenario(name, *arguments, **options)
        self.assertEqual(run.stdout, bare.stdout)
        return run

    def fake(self, fault, name="fills", *arguments):
        return self.unnoticed(name, *arguments, vendors=FAKE_DRIVER, env={"FAKE_OPENCL": fault})

    def timed_names(self, run):
        return harness.Run(0, "", "", 0, records=[r for r in run.commands() if "unmeasured" not in r]).names()
