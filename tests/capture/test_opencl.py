"""The measuring and printing settings in OpenCL."""
import harness
from opencl.opencl_case import OpenCLCase
from shared_cases import SharedCases, variables


class OpenCL(SharedCases, OpenCLCase):
    SIZES = "global size: (1, 1, 1), local size: (1, 1, 1), groups: (1, 1, 1)"
    BUILDS, BUILD_CALL = 1, "clBuildProgram"

    def steps(self, words, **settings):
        run = self.scenario("steps", words, env=variables(settings))
        launches = sum(word in ("first", "second") for word in words.split())
        self.assertIn(str(launches), run.stdout.splitlines())
        return run

    def cloned(self, **settings):
        return self.run_program([harness.program("capture-opencl")], self.route, env=variables(settings), api="opencl")

    def test_packets_follow_their_commands_parameters(self):
        self.require_opencl_times()
        super().test_packets_follow_their_commands_parameters()

    def test_dispatch_parameters_and_local_sizes(self):
        self.require_opencl_times()
        super().test_dispatch_parameters_and_local_sizes()

    def test_kinds(self):
        self.assertEqual(self.steps("first second", kinds="copy, fill").count("submit"), {2: 1})
        self.assertEqual(self.steps("first second", kinds="dispatch").count("kind"), {"dispatch": 2})

    def test_a_command_that_is_left_out_keeps_the_programs_own_timing(self):
        run = self.scenario("own_timing", env=variables({"exclude": "first"}))
        self.assertEqual((len(run.stdout.splitlines()), run.commands()), (101, []))

    def test_a_blocking_transfer_that_is_left_out_is_still_a_host_call(self):
        run = self.cloned(kinds="dispatch")
        self.assertEqual(run.count("kind"), {"dispatch": 2})
        self.assertIn("clEnqueueReadBuffer", [record["call"] for record in run.records if record["type"] == "host"])

    def test_a_clone_starts_with_its_kernels_arguments(self):
        run = self.cloned(args=1)
        self.assertEqual(run.stdout, "15\n")
        self.assertEqual([record["args"] for record in run.commands("dispatch")], ["keep=0,more=5", "keep=2,more=5"])

    def test_scalar_arguments(self):
        self.assertEqual(self.scenario("arguments", "").count("args"), {None: 3})
        run = self.scenario("arguments", "-cl-kernel-arg-info", env=variables({"args": 1}))
        self.assertEqual([record.get("args") for record in run.commands()],
                         [f"rows={rows},columns=4096,alpha=0.1,tile=(8,16)" for rows in (-3, 512)] + [None])

    def test_arguments_whose_types_the_driver_does_not_tell(self):
        run = self.scenario("arguments", "-DPLAIN", env=variables({"args": 1}))
        self.assertIn(run.commands()[0]["args"],
                      ("1=-3,2=4096,3=0x3dcccccd,4=0x1000000008", "rows=-3,columns=4096,alpha=0.1,tile=(8,16)"))
