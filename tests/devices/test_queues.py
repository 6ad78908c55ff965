"""Queue families of every kind, and several queues at once."""
import signal

from device_case import NO_HOST_RESET, DeviceCase, outcomes

ROUNDS = 10
FILLS = 3 * ROUNDS
TRANSFER = {"families": "general,transfer"}
NO_COPY = "secondary or simultaneous-use buffer on a queue family that cannot copy queries"


class Queues(DeviceCase):
    PROGRAM = "device-queues"

    def assert_fills(self, run, expected):
        self.assertIn("filled 1 2 3", run.stdout)
        self.assertEqual(outcomes(run.commands("fill")), expected)
        self.assertEqual(outcomes(run.commands(name="first")), {"timed": 1})
        self.assert_ordered(record for record in run.commands("fill") if "unmeasured" not in record)

    def test_a_compute_only_family(self):
        for hide in ("", NO_HOST_RESET):
            with self.subTest(hide=hide):
                run = self.faked("dispatches", fake={"families": "general,compute", "clock": 1, "hide": hide})
                self.assert_ran(run, first=1, second=4 * ROUNDS)
                self.assert_true_times(run, run.commands())
                queues = [record for record in run.records if record["type"] == "queue"]
                self.assertEqual([(queue["name"], queue["family"]) for queue in queues],
                                 [("compute", 1), ("graphics", 0)])
                self.assertEqual(run.log["read"], [])

    def test_a_family_without_timestamps(self):
        run = self.faked("dispatches", fake={"families": "general,untimed"})
        self.assertEqual(outcomes(run.commands(name="second")), {"the queue family has no timestamps": 4 * ROUNDS})
        self.assertEqual(outcomes(run.commands(name="first")), {"timed": 1})

    def test_a_transfer_only_family_is_read_off_the_programs_thread(self):
        for style in ("resubmitted", "rerecorded", "untidy"):
            with self.subTest(style):
                run = self.faked("fills", style, fake=TRANSFER | {"clock": 1, "valid_bits": 36, "period_ns": 0.5},
                                 env={"LSAN_OPTIONS": "detect_leaks=0"} if style == "untidy" else {})
                self.assert_fills(run, {"timed": FILLS})
                self.assert_true_times(run, run.commands())
                self.assertTrue(run.log["read"])
                self.assertNotIn([str(run.pid)], run.log["read"])

    def test_a_video_family_is_read_on_the_host(self):
        run = self.faked("fills", fake={"families": "general,video"})
        self.assert_fills(run, {"timed": FILLS})
        self.assertTrue(run.log["read"])

    def test_a_host_read_that_fails_costs_one_run(self):
        run = self.faked("fills", fake=TRANSFER | {"fail": "vkGetQueryPoolResults", "fail_at": 1})
        self.assert_fills(run, {"out of memory": 3, "timed": FILLS - 3})

    def test_a_host_read_finds_the_device_lost(self):
        # Once newer validation layers have seen a loss, they hang in a wait that succeeds.
        run = self.faked("fills", fake=TRANSFER | {"lost": "vkGetQueryPoolResults"}, validate=False)
        self.assertEqual(outcomes(run.commands()), {"device lost": FILLS + 1})

    def test_a_transfer_only_family_without_host_reset(self):
        run = self.faked("fills", fake=TRANSFER | {"hide": NO_HOST_RESET})
        self.assert_fills(run, {"the queue family cannot reset queries, and the device lacks hostQueryReset": FILLS})

    def test_transfers_that_may_repeat_before_they_are_read(self):
        for style in ("simultaneous", "secondary"):
            with self.subTest(style):
                self.assert_fills(self.faked("fills", style, fake=TRANSFER), {NO_COPY: FILLS})

    def test_transfers_beside_a_blocked_queue(self):
        run = self.faked("beside_blocked", fake=TRANSFER)
        self.assert_fills(run, {"timed": FILLS})
        self.assertEqual(outcomes(run.commands(name="blocked")), {"timed": 1})

    def test_a_driver_that_blocks_in_reads_does_not_block_the_program(self):
        run = self.faked("beside_blocked", fake=TRANSFER | {"reads_block": 1})
        self.assert_fills(run, {"submitted again before its results could be read": FILLS - 3, "timed": 3})
        self.assertEqual(outcomes(run.commands(name="blocked")), {"timed": 1})

    def test_work_beside_a_blocked_queue_survives_a_kill(self):
        run = self.faked("beside_blocked", "killed", fake=TRANSFER, status=-signal.SIGKILL, compare=False)
        self.assert_fills(run, {"timed": FILLS})
        self.assertEqual(run.commands(name="blocked"), [])

    def test_a_blocked_read_holds_up_no_other_family(self):
        run = self.faked("beside_blocked", "killed", fake=TRANSFER | {"reads_block": 1}, status=-signal.SIGKILL,
                         compare=False)
        self.assertEqual(outcomes(run.commands("dispatch")), {"timed": 1})

    def test_queues_that_wait_for_each_other(self):
        run = self.faked("take_turns", fake=TRANSFER | {"clock": 1})
        self.assert_ran(run, first=ROUNDS, second=ROUNDS)
        if run.log["calibrate"]:
            self.assert_true_times(run, run.commands())
            by_time = sorted(run.commands(), key=lambda record: record["start_ns"])
            self.assertEqual([record["name"] for record in by_time], ["first", "second"] * ROUNDS)

    def test_one_buffer_on_two_queues_is_timed_from_outside(self):
        for hide in ("", NO_HOST_RESET):
            with self.subTest(hide=hide):
                run = self.faked("shared_buffer", fake=TRANSFER | {"hide": hide})
                self.assertEqual(outcomes(run.commands()),
                                 {"simultaneous-use buffer that may run on several queues at once": 4 * ROUNDS})
                self.assertEqual(run.count("queue", "batch"), {0: ROUNDS, 1: ROUNDS})
                self.assert_ordered(run.commands("batch"))

    def test_protected_buffers_pass_through(self):
        run = self.faked("protected_work", fake={"families": "general,protected"})
        self.assertEqual([record.get("unmeasured") for record in run.commands()],
                         ["protected command buffer"] * 2 + [None] * 2)

    def test_a_group_of_one_device_gets_masks_for_added_buffers(self):
        run = self.unnoticed("group", 1)
        self.assertEqual(run.names(), {"idle": 2 * ROUNDS})
        self.assert_ordered(run.commands())

    def test_a_group_of_several_devices_passes_through(self):
        run = self.faked("group", 2, fake={"group": 1}, above_validation=True)
        self.assertEqual(outcomes(run.commands()), {"device group": 2 * ROUNDS})
