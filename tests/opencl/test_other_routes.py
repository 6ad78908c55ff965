"""The suites that run through the private vendors folder, again by the other two routes."""
import test_commands
import test_invisible
import test_lifetimes
from harness import Route

for _route in Route.OPENCL_DROP_IN, Route.OPENCL_LAYER:
    for _suite in test_commands.Commands, test_commands.Clocks, test_invisible.Invisible, test_lifetimes.Lifetimes:
        _name = f"{_suite.__name__}_{_route.name}"
        globals()[_name] = type(_name, (_suite,), {"route": _route, "__module__": __name__})
del _suite
