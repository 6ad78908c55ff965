"""Sampled counters: their totals, and which kernels they are attributed to."""
import report_case
from report_case import MS, T0, US
from traces import Trace


def with_samples(trace, count=100, **fields):
    """Every 10 ms. The first half of a second is quiet and the rest is loud."""
    for i in range(count):
        trace.sample(T0 + i * 10 * MS, 10 * MS, {"reads": 1000 if i < 50 else 3000}, {"busy": 20.0 if i < 50 else 80.0},
                     **fields)
    return trace


class Sampled(report_case.TestCase):
    def sampled(self, trace, *options):
        return {row["name"]: row.get("sampled") for row in self.report(trace, *options)["rows"]}

    def test_totals_are_exact_and_have_their_units(self):
        trace = Trace().process().record("counter", name="reads", unit="bytes", scope="device")
        with_samples(trace.record("counter", name="busy", unit="percent", scope="device"))
        trace.sample(T0 + 5 * MS, 10 * MS, {"reads": 10**9}).sample(T0, MS, {"huge": 2**63 + 1}, source="other")
        busy, reads, huge = self.report(trace)["samples"]
        self.assertEqual([busy[key] for key in ("name", "unit", "total", "value")], ["busy", "percent", "mean", 50])
        self.assertEqual([reads[key] for key in ("value", "per_second", "samples")], [200_000, 200_000, 100])
        self.assertEqual((huge["source"], huge["value"]), ("other", 2**63 + 1))
        self.assertRegex(self.text(trace), r"\nbusy +test, device 0 +100 +- +50.0%\nreads +test, device 0 +100 +200 kB +200 kB/s\n")
        self.assertEqual(self.report(trace, "--seconds", "0.5-")["samples"][1]["value"], 150_000)

    def test_long_kernels_get_what_they_overlap_and_short_ones_nothing(self):
        trace = Trace().process().command("quiet", T0 + 2 * MS, 495 * MS).command("short", T0 + 497 * MS, 8 * MS)
        with_samples(trace.command("loud", T0 + 505 * MS, 495 * MS))
        rows = self.sampled(trace)
        self.assertEqual((rows["quiet"]["reads"]["value"], rows["quiet"]["busy"]["value"]), (48_800, 20))
        self.assertEqual((rows["loud"]["reads"]["per_second"], rows["loud"]["busy"]["value"]), (300_000, 80))
        self.assertAlmostEqual(rows["loud"]["busy"]["coverage"], 490 / 495, places=5)
        self.assertIsNone(rows["short"])
        text = self.text(trace)
        self.assertRegex(text, r"\nsampled during +covers +busy +reads\nloud +99.0% +80 +300 k/s\nquiet +98.6% +20 +100 k/s\n")
        self.assertIn("1 row has no sampled figures", text)

    def test_many_short_runs_count_where_they_are_alone(self):
        trace = with_samples(Trace().process())
        for i in range(10_000):
            trace.command("alone" if i < 5000 else f"mixed {i % 5}", T0 + i * 100 * US, 90 * US)
        rows = self.sampled(trace)
        self.assertEqual(rows.pop("alone")["busy"]["value"], 20)
        self.assertEqual(set(rows.values()), {None})
        self.assertIsNone(self.sampled(trace, "--by", "name,kind", "--include", "mixed 1")["mixed 1"])
        together, = self.report(trace, "--by", "kind")["rows"]
        self.assertEqual(together["sampled"]["busy"]["value"], 50)

    def test_kernels_that_run_at_once_cannot_be_told_apart(self):
        trace = with_samples(Trace().process()).command("a", T0, 1000 * MS).command("b", T0, 500 * MS, queue=1)
        for options in [], ["--exclude", "b"], ["--queues", "0"]:
            rows = self.sampled(trace, *options)
            self.assertEqual((rows["a"]["busy"]["value"], rows["a"]["busy"]["coverage"], rows.get("b")), (80, 0.5, None))

    def test_the_text_gives_each_row_one_line_of_the_most_telling_counters(self):
        trace = Trace().process().command("k", T0, 20 * MS).record("counter", name="used", unit="percent")
        trace.record("counter", name="time", unit="nanoseconds").record("counter", name="clock", unit="hertz")
        for i in range(2):
            trace.sample(T0 + i * 10 * MS, 10 * MS, {f"a{n}": n for n in range(30)} | {"time": 20 * MS},
                         {"clock": 10**9, "used": 50.0})
        self.assertRegex(self.text(trace), r"covers +time +used +clock +a1 +a2 +a3\nk +100.0% +200.0% +50.0% +1.00 GHz "
                                           r"+100/s +200/s +300/s\n--json and --html have the other counters")

    def test_a_render_pass_is_judged_without_its_draws_as_rivals(self):
        trace = with_samples(Trace().process()).command("pass", T0, 1000 * MS, kind="render_pass")
        trace.command("brief", T0, MS, kind="draw").command("long", T0 + 100 * MS, 100 * MS, kind="draw")
        rows = self.sampled(trace.command("compute", T0 + 500 * MS, 500 * MS, queue=1))
        self.assertEqual((rows["pass"]["busy"]["value"], rows["pass"]["busy"]["coverage"]), (20, 0.5))
        self.assertEqual((rows["long"]["busy"]["coverage"], rows["brief"]), (1, None))

    def test_a_process_whose_commands_are_filtered_out_is_no_outside_recording(self):
        trace = with_samples(Trace().process().record("device", vendor_id=0x1002)).command("first", T0, MS, queue=0)
        trace.process(pid=2).record("device", vendor_id=0x1002).command("second", T0, 100 * MS, queue=1)
        self.assertEqual(self.sampled(trace, "--queues", "1"), {"second": None})

    def test_one_sample_is_not_enough(self):
        self.assertEqual(self.sampled(with_samples(Trace().process()).command("k", T0, 15 * MS)), {"k": None})

    def test_samples_stay_with_their_device_and_process(self):
        trace = with_samples(Trace().process()).command("own", T0, 100 * MS).command("beside", T0, 100 * MS, device=1)
        trace.process(pid=2).command("stranger", T0, 100 * MS)
        self.assertEqual([name for name, sampled in self.sampled(trace).items() if sampled], ["own"])

    def test_one_gpu_seen_through_both_apis_shares_its_samples(self):
        trace = with_samples(Trace().process())
        for device, hardware in enumerate(["0000:03:00.0", "0000:03:00.0", "cpu"]):
            trace.record("device", device=device, hardware=hardware)
            trace.command(f"on {device}", T0 + device * 100 * MS, 100 * MS, device=device, queue=device)
        self.assertEqual([name for name, sampled in self.sampled(trace).items() if sampled], ["on 0", "on 1"])

    def test_samples_of_no_vendor_go_to_nobody(self):
        trace = with_samples(Trace().process()).process().command("k", T0, 100 * MS)
        self.assertEqual(self.sampled(trace), {"k": None})

    def test_a_recording_from_outside_goes_to_its_vendors_devices(self):
        trace = with_samples(Trace().process(None).record("device", vendor_id=0x8086))
        for name, vendor, host in [("intel", 0x8086, "alpha"), ("other", 0x1002, "alpha"), ("far", 0x8086, "beta")]:
            trace.process(None, host=host).record("device", vendor_id=vendor).command(name, T0, 100 * MS)
        self.assertEqual([name for name, sampled in self.sampled(trace).items() if sampled], ["intel"])
