"""The suites that run through the private vendors folder, again by the other two routes."""
import test_commands
import test_invisible
import test_lifetimes
from harness import Route


class DropIn(test_commands.Commands, test_commands.Clocks, test_invisible.Invisible, test_lifetimes.Lifetimes):
    route = Route.OPENCL_DROP_IN


class Layer(DropIn):
    route = Route.OPENCL_LAYER

    def test_blocked_work_is_unmeasured_at_exit_and_hides_nothing(self):
        # A layer is loaded after the drivers, so its destructor runs after theirs.
        if self.scenario("gated", "exit", route=Route.BARE, status=None).returncode < 0:
            self.skip_for_driver("opencl", "it aborts at exit, before a layer can record what is pending")
        super().test_blocked_work_is_unmeasured_at_exit_and_hides_nothing()
