"""Secondary command buffers: reused, repeated, nested and inside passes."""
from vulkan_case import VulkanCase


class Secondaries(VulkanCase):
    PROGRAM = "vulkan-secondaries"

    def test_reused_by_many_recordings(self):
        for minor_version in (0, 3):
            with self.subTest(minor_version=minor_version):
                run = self.scenario("reused", minor_version)
                self.assert_ran(run, first=40, second=40)
                self.assertEqual([record["name"] for record in run.commands()], ["first", "second", "second", "first"] * 20)
                self.assertEqual(len({(record["name"], record["command_buffer"]) for record in run.commands()}), 2)
                self.assertEqual(len(run.count("command_buffer")), 2)

    def test_executed_twice(self):
        self.assert_ran(self.scenario("executed_twice"), first=28, second=6)

    def test_on_both_sides_of_a_suspended_pass(self):
        self.assert_ran(self.scenario("around_suspension"), first=4)

    def test_inside_a_pass(self):
        run = self.scenario("in_pass", "plain")
        self.assert_ran(run, first=8)
        self.assert_passes_hold(run, [4, 4])

    def test_a_pass_stands_in_for_a_simultaneous_secondary(self):
        run = self.scenario("in_pass", "simultaneous")
        self.assert_counts(run, first=8)
        self.assertEqual(run.count("unmeasured"), {"simultaneous-use buffer that may repeat inside a render pass": 8})
        self.assert_ordered(run.commands("render_pass"))
        self.assertEqual(run.count("stands_in", "render_pass"), {True: 2})

    def test_nested(self):
        self.assert_ran(self.scenario("nested", "once", optional=True), first=3, second=1)

    def test_a_repeat_inside_a_secondary_costs_only_the_earlier_run(self):
        run = self.scenario("nested", "twice", optional=True)
        self.assert_counts(run, first=4, second=1)
        self.assertEqual([(record["name"], "unmeasured" in record) for record in run.commands()],
                         [("first", False), ("second", False), ("first", True), ("first", False), ("first", False)])
        self.assert_ordered(record for record in run.commands() if "unmeasured" not in record)
