"""Narrow, slow, drifting and broken device clocks."""
import re
import statistics

from device_case import CALIBRATION, DeviceCase, outcomes, true_stamps

ROUNDS = 30
NARROW = {"families": "general", "valid_bits": 36}
OUT_OF_ORDER = "the driver's timestamps are out of order"


class Clocks(DeviceCase):
    PROGRAM = "device-clocks"

    def rounds(self, scenario=("rounds", ROUNDS), count=ROUNDS, calibrated=False, **fake):
        """A run whose durations are true, and whose times lie inside what the program saw."""
        run = self.faked(*scenario, fake={"clock": 1, **fake}, compare=False)
        if calibrated and not run.log["calibrate"]:
            self.skip_for_driver("vulkan", "no calibrated timestamps")
        self.assert_ran(run, slow=count, first=count)
        run.errors = self.assert_true_times(run, run.commands(), 1 + fake.get("drift_ppm", 0) / 1e6,
                                            fake.get("period_ns", 1))
        brackets = [tuple(map(int, pair)) for pair in re.findall(r"round (\d+) (\d+)", run.stderr)]
        self.assertEqual(len(brackets), count)
        # Calibration may be off by a millisecond, and drift adds to that.
        for index, record in enumerate(run.commands()):
            before_ns, after_ns = brackets[index // 2]
            self.assertLessEqual(before_ns, record["submit_ns"], record)
            self.assertLessEqual(record["end_ns"], after_ns + 1_000_000 + (after_ns - before_ns) // 40, record)
        if calibrated:
            self.assertLess(statistics.median(map(abs, run.errors)), 10_000)
        return run

    def assert_estimated(self, run):
        """An estimate is early by the shortest wait from submission to start."""
        waits = [record["start_ns"] - error - record["submit_ns"] for record, error in zip(run.commands(), run.errors)]
        self.assertLess(statistics.median(run.errors), 50_000)
        self.assertGreater(statistics.median(run.errors), -statistics.median(waits[::2]) - 50_000)

    def assert_wrapped(self, run):
        ticks = [ticks for _, ticks in sorted(tuple(map(int, stamp)) for stamp in run.log["stamp"])]
        self.assertLess(max(ticks), 1 << 36)
        self.assertNotEqual(ticks, sorted(ticks))

    def test_a_clock_with_its_own_origin_and_period(self):
        self.rounds(calibrated=True, period_ns=52.083)

    def test_a_narrow_clock_wraps_between_samples(self):
        self.assert_wrapped(self.rounds(calibrated=True, **NARROW, period_ns=52.083, wrap_after_ns=200e6))

    def test_a_narrow_clock_wraps_inside_a_command(self):
        run = self.rounds(**NARROW, wrap_after_ns=1000, hide=CALIBRATION)
        self.assert_wrapped(run)
        self.assert_estimated(run)

    def test_a_full_clock_wraps_inside_a_command(self):
        run = self.rounds(wrap_after_ns=1000, hide=CALIBRATION)
        self.assertGreater(int(run.log["stamp"][0][1]), 1 << 63)
        self.assert_estimated(run)

    def test_a_clock_that_wraps_while_the_device_is_idle(self):
        # 36 bits of 1/64 ns last 1.07 s.
        for hide in ("", CALIBRATION):
            with self.subTest(hide=hide):
                self.rounds(("idle_between", 1200), 2, **NARROW, period_ns=1 / 64, hide=hide)

    def test_calibration_follows_drift(self):
        for drift_ppm in (-20_000, -500, 500, 20_000):
            with self.subTest(drift_ppm=drift_ppm):
                self.rounds(calibrated=True, drift_ppm=drift_ppm)

    def test_an_estimate_follows_drift(self):
        for drift_ppm in (-500, 0, 500):
            with self.subTest(drift_ppm=drift_ppm):
                run = self.rounds(drift_ppm=drift_ppm, hide=CALIBRATION)
                self.assertEqual(run.log["calibrate"], [])
                self.assert_estimated(run)

    def test_calibration_without_the_monotonic_domain(self):
        self.rounds(calibrated=True, no_monotonic=1)

    def test_loose_calibration_is_neither_trusted_nor_waited_for(self):
        run = self.rounds(deviation_ns=5e6)
        self.assert_estimated(run)
        elapsed_ms = (run.commands()[-1]["end_ns"] - run.commands()[0]["submit_ns"]) / 1e6
        self.assertLessEqual(len(run.log["calibrate"]), 3 * (elapsed_ms / 5 + 3))
        # Destroying the device polls once more, on the thread that does it.
        self.assertLessEqual(run.log["calibrate"].count([str(run.pid)]), 3)

    def broken(self, **fake):
        run = self.faked("rounds", 2, fake={"clock": 1, **fake})
        self.assertEqual(run.names(), {"slow": 2, "first": 2})
        return run

    def test_a_clock_that_runs_backwards(self):
        self.assertEqual(outcomes(self.broken(drift_ppm=-2e6).commands()), {OUT_OF_ORDER: 4})

    def test_placeholder_stamps(self):
        self.assertEqual(outcomes(self.broken(zero_stamp="all").commands()),
                         {"the driver's timestamps are placeholders": 4})

    def test_one_bad_stamp_costs_only_its_command(self):
        for fault in ("zero_stamp", "early_stamp"):
            for stamp in range(4):
                with self.subTest(fault=fault, stamp=stamp):
                    records = self.broken(**{fault: stamp}).commands()
                    self.assertEqual(records.pop(stamp // 2).get("unmeasured"), OUT_OF_ORDER)
                    self.assert_ordered(records)

    def test_a_tile_based_device_says_which_times_to_trust(self):
        for vendor_id, warns in ((0x13B5, True), (0x8086, False)):
            with self.subTest(vendor_id=vendor_id):
                run = self.faked("draws", fake={"vendor_id": vendor_id})
                self.assertEqual(outcomes(run.commands("draw")), {"timed": 2})
                self.assertEqual(outcomes(run.commands("render_pass")), {"timed": 1})
                self.assertEqual("trust the times of render passes" in run.stderr, warns, run.stderr)

    def test_nothing_is_stamped_during_per_tile_execution(self):
        fake = {"clock": 1, "added": "vkCmdBeginPerTileExecutionQCOM,vkCmdEndPerTileExecutionQCOM"}
        stamps = set()
        for count in (1, 5):
            run = self.faked("draws", count, fake=fake, above_validation=True)
            self.assertEqual(outcomes(run.commands("draw")), {"timed": 2, "per-tile execution": count})
            stamps.add(len(true_stamps(run)))
        self.assertEqual(len(stamps), 1)
