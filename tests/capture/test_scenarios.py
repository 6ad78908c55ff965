"""The settings beside secondaries, suspended passes and several queues."""
from devices.device_case import DeviceCase
from shared_cases import variables
from vulkan.vulkan_case import VulkanCase

# Validation layers take a pass that will be suspended for one that is.
SUSPENSION_ALARM = "vkCmdExecuteCommands-pCommandBuffers-06021"


class StandIns(DeviceCase):
    PROGRAM = "device-queues"

    def records(self, name, *arguments, **settings):
        run = self.faked(name, *arguments, fake={"families": "general,transfer"}, env=variables(settings), compare=False)
        return [(record["kind"], record["name"]) for record in run.records if record["type"] == "command"]

    def test_a_batch_goes_with_the_commands_that_it_stands_in_for(self):
        for scenario, name in ((["shared_buffer"], "idle"), (["fills", "secondary"], "vkCmdFillBuffer")):
            with self.subTest(scenario):
                everything = [record for record in self.records(*scenario) if record[1] != "first"]
                self.assertIn("batch", dict(everything))
                self.assertEqual(sorted(self.records(*scenario, include=name)), sorted(everything))
                self.assertEqual(self.records(*scenario, include="absent"), [])


class Suspension(VulkanCase):
    def test_a_pass_is_not_timed_by_some_of_its_draws(self):
        run = self.scenario("mixed_suspension", program="capture-vulkan", env=variables({"exclude": "second"}),
                            excused=SUSPENSION_ALARM)
        self.assertEqual([record.get("unmeasured") for record in run.commands("render_pass")],
                         ["suspended or resumed pass with no place for a timestamp", None])
        self.assertEqual(run.names(), {"first": 3})
        self.assert_all_timed(run)

    def batches(self, **settings):
        """Submissions 1 and 2 have three buffers, with a stamp in the first and one in the last."""
        return self.scenario("suspended", "primaries", program="vulkan-passes",
                             env=variables({"granularity": "submit", **settings})).commands("batch")

    def test_a_window_does_not_cut_a_submission(self):
        batches = self.batches(frame_on="first", frames="6")
        self.assertEqual([(record["submit"], record["frame"]) for record in batches], [(1, 6)])
        self.assert_ordered(batches)

    def test_the_buffer_limit_does_not_cut_a_submission(self):
        batches = self.batches(buffer_limit=2)
        self.assertEqual(batches[0]["submit"], 1)
        self.assert_ordered(batches)


class PushConstants(VulkanCase):
    def assert_args(self, run, kinds):
        self.assertEqual({(record["kind"], record["name"], record["args"]) for record in run.commands()},
                         {(kind, name, f"kernel={('first', 'second').index(name)},rounds=0") for kind, name in kinds})

    def test_in_secondaries(self):
        run = self.scenario("executed_twice", program="vulkan-secondaries", env=variables({"args": 1}))
        self.assert_args(run, [("dispatch", "first"), ("dispatch", "second")])

    def test_of_draws(self):
        run = self.scenario("mixed_suspension", program="capture-vulkan", env=variables({"args": 1}), excused=SUSPENSION_ALARM)
        self.assert_args(run, [("draw", "first"), ("draw", "second")])

    def test_pushed_by_struct(self):
        run = self.scenario("push_by_struct", program="capture-vulkan", env=variables({"args": 1}), optional=True)
        self.assertEqual([record["args"] for record in run.commands()], ["kernel=1,rounds=0", "kernel=1,rounds=7"])
