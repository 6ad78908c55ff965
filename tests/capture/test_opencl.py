"""The measuring and printing settings in OpenCL."""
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

    def test_kinds(self):
        self.assertEqual(self.steps("first second", kinds="copy, fill").count("submit"), {2: 1})
        self.assertEqual(self.steps("first second", kinds="dispatch").count("kind"), {"dispatch": 2})

    def test_a_command_that_is_left_out_keeps_the_programs_own_timing(self):
        run = self.scenario("own_timing", env=variables({"exclude": "first"}))
        self.assertEqual((len(run.stdout.splitlines()), run.commands()), (101, []))

    def test_scalar_arguments(self):
        self.assertEqual(self.scenario("arguments", "").count("args"), {None: 3})
        run = self.scenario("arguments", "-cl-kernel-arg-info", env=variables({"args": 1}))
        self.assertEqual([record.get("args") for record in run.commands()],
                         [f"rows={rows},columns=4096,alpha=0.1,tile=(8,16)" for rows in (-3, 512)] + [None])

    def test_arguments_whose_types_the_driver_does_not_tell(self):
        run = self.scenario("arguments", "-DPLAIN", env=variables({"args": 1}))
        self.assertIn(run.commands()[0]["args"],
                      ("1=-3,2=4096,3=0x3dcccccd,4=0x1000000008", "rows=-3,columns=4096,alpha=0.1,tile=(8,16)"))
