"""Loading the layer, and what it adds to a device."""
import harness
from device_case import CALIBRATION, NO_HOST_RESET, DeviceCase, true_stamps
from harness import Route

DISPATCHES = 12
INCOMPLETE = 5


class Creation(DeviceCase):
    PROGRAM = "device-creation"

    def assert_idled(self, run, times=1):
        self.assertEqual(run.names(), {"idle": DISPATCHES * times})
        self.assert_ordered(run.commands())

    def test_validation_sees_what_the_profiler_does(self):
        run = self.faked("in_turn", 1, fake={"invalid_call": 1}, above_validation=True, validate="collect",
                         compare=False)
        self.assertIn("vkCmdWriteTimestamp", "".join(run.validation_messages))

    def test_validation_sees_the_faked_device(self):
        run = self.faked("dispatches", program="device-queues", fake={"families": "general,transfer"},
                         route=Route.BARE, validate="collect", compare=False)
        self.assertIn("commandBuffer-cmdpool", "".join(run.validation_messages))

    def test_host_reset_is_enabled_in_read_only_chains(self):
        for chain in ("none", "all_false", "all_true", "one_false", "one_true", "behind_known"):
            with self.subTest(chain):
                run = self.faked("chain", chain, fake={}, compare=False)
                self.assert_idled(run)
                self.assertEqual([attempt[0] for attempt in run.log["create_device"]], ["1"])

    def validation_survives(self, chain):
        """Validation objects to an unknown struct, and some versions write to it, with no profiler too."""
        bare = self.scenario("chain", chain, route=Route.BARE, validate="collect", status=None)
        return bare.returncode == 0

    def test_chains_with_an_unknown_struct(self):
        for chain, resets in (("unknown", "1"), ("behind_unknown", "0")):
            with self.subTest(chain):
                run = self.faked("chain", chain, fake={}, above_validation=True, compare=False,
                                 validate=self.validation_survives(chain), excused="1000999000")
                self.assert_idled(run)
                self.assertEqual([attempt[0] for attempt in run.log["create_device"]], [resets])

    def test_a_device_that_offers_nothing_to_add(self):
        run = self.faked("in_turn", 1, fake={"hide": f"{NO_HOST_RESET},{CALIBRATION}"})
        self.assert_idled(run)
        self.assertEqual(run.log["create_device"], [["0"]])

    def test_a_device_that_refuses_what_was_added(self):
        run = self.faked("functions", 1, fake={"refuse": "VK_EXT_host_query_reset"})
        self.assert_idled(run)
        self.assertEqual(run.log["create_device"][1:], [["0"]])

    def test_added_extensions_are_hidden(self):
        for minor in range(4):
            with self.subTest(minor=minor):
                run = self.faked("functions", minor, fake={})
                self.assert_idled(run)
                self.assertEqual(run.log["create_device"][0][0], "1")
                self.assertIn("vkFakeDeviceTrigger", run.stdout)

    def test_an_extension_of_the_programs_is_not_added_again(self):
        run = self.faked("extension", "VK_EXT_calibrated_timestamps", fake={})
        self.assert_idled(run)
        self.assertEqual(run.log["create_device"], [["1", "VK_EXT_calibrated_timestamps"]])

    def test_missing_entry_points(self):
        for missing in ("vkResetQueryPool,vkResetQueryPoolEXT",
                        "vkGetCalibratedTimestampsEXT,vkGetCalibratedTimestampsKHR",
                        "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT",
                        "vkGetPhysicalDeviceFeatures2,vkGetPhysicalDeviceProperties2",
                        "vkCmdDispatchBase,vkQueueSubmit2"):
            with self.subTest(missing):
                run = self.faked("functions", 3, fake={"missing": missing}, above_validation=True)
                self.assert_idled(run)
                self.assertFalse(set(missing.split(",")) & set(run.stdout.split()))

    def test_stamps_are_not_shared_beside_an_unknown_extension(self):
        for name, stamps in (("VK_KHR_maintenance1", 4 * 4), ("VK_TEST_unknown_commands", 4 * 6)):
            with self.subTest(name):
                run = self.faked("extension", name, fake={"extension": "VK_TEST_unknown_commands", "clock": 1},
                                 above_validation=True)
                self.assert_idled(run)
                self.assertEqual(len(true_stamps(run)), stamps)

    def test_a_pipeline_outlives_an_equal_one(self):
        run = self.faked("equal_handles", fake={"equal_handles": 1}, above_validation=True)
        self.assertEqual(run.stdout, "equal\n")
        self.assert_idled(run)

    def test_the_layer_lists_itself_as_a_tool(self):
        for function in ("vkGetPhysicalDeviceToolProperties", "vkGetPhysicalDeviceToolPropertiesEXT"):
            for validate in (False, True):
                with self.subTest(function, validate=validate):
                    tools = [harness.VALIDATION_LAYER] * validate + [harness.LAYER]
                    expected = [" ".join([str(INCOMPLETE * (room < len(tools))), *tools[:room]])
                                for room in range(len(tools) + 2)]
                    self.assertEqual(self.scenario("tools", function, validate=validate).stdout.splitlines(), expected)

    def routes(self):
        implicit = harness.route_environment(Route.VULKAN_IMPLICIT, self.scratch)
        return {"by name": (Route.VULKAN_BY_NAME, {}),
                "implicit": (Route.VULKAN_IMPLICIT, {}),
                "both": (Route.VULKAN_BY_NAME, implicit),
                "both, from the data folders": (Route.VULKAN_IMPLICIT, {"VK_INSTANCE_LAYERS": harness.LAYER}),
                "launcher": (Route.LAUNCHER, {}),
                "launcher and name": (Route.LAUNCHER, harness.layer_environment([harness.layer_folder()]))}

    def test_the_layer_loads_once(self):
        for name, (route, env) in self.routes().items():
            with self.subTest(name):
                self.assert_idled(self.scenario("in_turn", 1, route=route, env=env, validate=False))
                run = self.scenario("tools", "vkGetPhysicalDeviceToolProperties", route=route, env=env, validate=False)
                self.assertEqual(run.stdout.splitlines()[-1].count(harness.LAYER), 1)

    def test_the_disable_variable_turns_every_route_off(self):
        for name, (route, env) in self.routes().items():
            if route is not Route.LAUNCHER:
                with self.subTest(name):
                    run = self.unnoticed("functions", 3, route=route, env=env | {"GPUSTAMP_DISABLE": 1}, validate=False)
                    self.assertFalse(run.trace.exists())
                    self.assertNotIn("gpustamp", run.stderr)

    def test_a_disabled_layer_adds_nothing_to_the_device(self):
        run = self.faked("in_turn", 1, fake={}, env={"GPUSTAMP_DISABLE": 1})
        self.assertEqual(run.log["create_device"], [["0"]])

    def test_instances_in_turn_share_a_trace(self):
        run = self.scenario("in_turn", 3)
        self.assert_idled(run, 3)
        self.assertEqual(run.count("device"), dict.fromkeys(range(3), DISPATCHES))
