"""diff on made-up traces whose changes are known."""
import html
import itertools
import json
import re
import subprocess
import sys

import harness
import sanitizers
import traces

DRIFT = [1, 1.01, 0.99, 1.005, 0.995]
_clock, _runs = itertools.count(10**9, 10**11), itertools.count(1)


def calls(name, ns, count=20, **fields):
    return [(name, ns, fields)] * count


USUAL = calls("blur", 100_000) + calls("sum", 50_000)
SLOWER = calls("blur", 120_000) + calls("sum", 50_000)


def add_process(trace, work, factor=1, start=None, ends=True, **process):
    """By default a launch of its own, later than all others."""
    trace.process(**{"run": next(_runs), **process})
    now = start or next(_clock)
    for name, ns, fields in work:
        trace.command(name, now, round(ns * factor), **fields)
        now += round(ns * factor)
    return trace.end() if ends else trace


def runs(work, drift=DRIFT, **process):
    trace = traces.Trace()
    for factor in drift:
        add_process(trace, work, factor, **process)
    return trace


class Case(harness.TestCase):
    def diff(self, before, after, *options, status=0):
        for name, side in ("a", before), ("b", after):
            (side if isinstance(side, traces.Trace) else runs(side)).write(self.scratch / f"{name}.gpustamp")
        return self.gpustamp("diff", "a.gpustamp", "b.gpustamp", *options, status=status)

    def gate(self, before, after, *options, status=0, limit=5):
        result = json.loads(self.diff(before, after, "--json", "--fail-above", limit, *options, status=status).stdout)
        result["by name"] = {kernel["name"]: kernel for kernel in result["kernels"]}
        result["verdicts"] = {kernel["name"]: kernel["verdict"] for kernel in result["kernels"]}
        return result

    def assert_change(self, row, percent):
        self.assertAlmostEqual(row["change_percent"], percent, delta=1.5)


class Verdicts(Case):
    def test_a_slower_kernel_fails_only_above_the_limit(self):
        result = self.gate(USUAL, SLOWER, status=1)
        self.assertEqual(result["verdicts"], {"blur": "regressed", "sum": "within drift"})
        blur = result["by name"]["blur"]
        self.assert_change(blur, 20)
        self.assertTrue(17 < blur["low_percent"] < blur["change_percent"] < blur["high_percent"] < 23, blur)
        self.assertEqual(self.gate(USUAL, SLOWER, limit="25%")["verdicts"]["blur"], "slower")
        self.assertEqual(self.gate(SLOWER, USUAL)["verdicts"]["blur"], "faster")
        self.assertIn("result: 1 kernel and the total are slower", self.diff(USUAL, SLOWER).stdout)

    def test_a_change_in_every_kernel_fails_with_a_word_about_the_machine(self):
        result = self.gate(USUAL, runs(USUAL, [1.2 * factor for factor in DRIFT]), status=1)
        self.assertIn("busier or hotter", result["notes"][0]["message"])
        self.assertEqual(self.gate(USUAL, SLOWER, status=1)["notes"], [])

    def test_wide_drift_supports_nothing_and_says_what_it_may_hide(self):
        wide = [1, 1.3, 0.7, 1.15, 0.85]
        self.assertIn("leave room for up to +", self.gate(runs(USUAL, wide), runs(SLOWER, wide))["conclusion"])

    def test_a_lone_change_shows_against_its_peers(self):
        drift = [1, 1.08, 0.92, 1.04, 0.96]
        peers = [call for i in range(20) for call in calls(f"peer {i}", 100_000, 4)]
        result = self.gate(runs(USUAL + peers, drift), runs(SLOWER + peers, drift), status=1)
        self.assertEqual([name for name, verdict in result["verdicts"].items() if verdict != "within drift"], ["blur"])
        faster = [(name, ns // 2, fields) for name, ns, fields in peers]
        self.assertEqual(self.gate(USUAL + peers, USUAL + faster, limit=0)["verdicts"]["blur"], "within drift")

    def test_one_run_a_side_cannot_show_a_small_change(self):
        result = self.gate(runs(USUAL, [1]), runs(SLOWER, [1]))
        self.assertEqual((result["outcome"], result["verdicts"]["blur"]), ("inconclusive", "unknown"))
        self.assert_change(result["by name"]["blur"], 20)
        self.assertNotIn("low_percent", result["by name"]["blur"])
        run = self.diff(runs(USUAL, [1]), runs(SLOWER, [1]), "--fail-above=5")
        self.assertRegex(run.stdout, "INCONCLUSIVE: a side with one run.*--repeat")
        self.assertIn("inconclusive", run.stderr)

    def test_one_run_a_side_still_catches_a_gross_change(self):
        doubled = runs(calls("blur", 200_000) + calls("sum", 50_000) + calls("once", 900_000, 1), [1])
        usual = runs(USUAL + calls("once", 300_000, 1), [1])
        result = self.gate(usual, doubled, status=1)
        self.assertEqual(result["verdicts"], {"blur": "regressed", "sum": "unknown", "once": "unknown"})
        self.assertIn("one run cannot show drift", result["notes"][0]["message"])
        self.assertEqual(self.gate(usual, doubled, limit=50)["verdicts"]["blur"], "slower")
        self.assertEqual(self.gate(doubled, usual)["verdicts"]["blur"], "faster")

    def test_many_runs_do_not_vouch_for_a_lone_one(self):
        self.assertEqual(self.gate(USUAL, runs(SLOWER, [1]))["outcome"], "inconclusive")

    def test_warm_up_is_skipped(self):
        cold = calls("blur", 5_000_000, 2) + USUAL[2:]
        self.assertEqual(self.gate(USUAL, cold)["by name"]["blur"]["change_percent"], 0)
        self.gate(USUAL, cold, "--warm-up=0", status=1)

    def test_rare_long_calls_are_judged_too(self):
        def work(ns):
            return (calls("draw", 1000, 9) + calls("draw", ns, 1)) * 10
        row = self.gate(work(10**6), work(12 * 10**5), status=1)["by name"]["draw"]
        self.assertEqual(row["measure"], "mean")
        self.assert_change(row, 20)

    def test_long_calls_in_every_kernel_are_the_machines(self):
        def work(*held):
            return [call for name in "abcd" for call in (calls(name, 1000, 9) + calls(name, 9000 if name in held else 1000, 1)) * 4]
        self.assertEqual(set(self.gate(work(), work(*"abcd"))["verdicts"].values()), {"within drift"})
        self.assertEqual(self.gate(work(), work("a"), status=1)["verdicts"]["a"], "regressed")

    def test_small_kernels_count_only_in_the_total(self):
        before, after = (USUAL + calls("tiny", ns) for ns in (100, 300))
        self.assertEqual(self.gate(before, after)["verdicts"]["tiny"], "small")
        self.gate(before, after, "--min-share=0", status=1)
        self.assertNotIn("tiny", self.diff(before, after).stdout)
        self.assertIn("tiny", self.diff(before, after, "--all").stdout)
        before, after = ([call for i in range(200) for call in calls(f"k{i}", ns, 2)] for ns in (1000, 1200))
        result = self.gate(before, after, status=1)
        self.assertEqual((set(result["verdicts"].values()), result["total"]["verdict"]), ({"small"}, "regressed"))


class Work(Case):
    def test_a_longer_run_is_not_slower(self):
        result = self.gate(USUAL, USUAL * 3)
        self.assert_change(result["total"], 0)
        self.assertEqual(result["by name"]["blur"]["after"]["calls"], 60)
        self.assertIn("20 to 60", self.diff(USUAL, USUAL * 3).stdout)

    def test_fewer_calls_in_a_fixed_time_are_slower(self):
        self.gate(calls("blur", 100_000, 24), calls("blur", 120_000, 20), status=1)

    def test_another_mix_of_sizes_is_not_slower(self):
        def mix(small, large, large_ns=800_000):
            return calls("blur", 100_000, small, groups=(8, 1, 1)) + calls("blur", large_ns, large, groups=(64, 1, 1))
        self.assert_change(self.gate(mix(40, 5), mix(5, 40))["by name"]["blur"], 0)
        self.assert_change(self.gate(mix(40, 5), mix(40, 5, 1_120_000), status=1)["by name"]["blur"], 20)

    def test_larger_launches_are_slower_unless_there_are_fewer(self):
        before = calls("blur", 100_000, 40, global_size=(1000, 1, 1))
        larger = self.gate(before, calls("blur", 120_000, 40, global_size=(1200, 1, 1)), status=1)["by name"]["blur"]
        fused = self.gate(before, calls("blur", 200_000, 20, global_size=(2000, 1, 1)))["by name"]["blur"]
        self.assertEqual([(row["sizes_changed"], row["basis"]) for row in (larger, fused)], [(True, "call"), (True, "run")])
        self.assert_change(fused, 0)

    def test_new_and_vanished_kernels_count_in_the_total(self):
        before = USUAL + calls("old", 100_000)
        result = self.gate(before, USUAL + calls("fresh", 100_000))
        self.assertEqual((result["verdicts"]["old"], result["verdicts"]["fresh"]), ("vanished", "new"))
        self.assert_change(self.gate(before, USUAL + calls("fresh", 150_000), status=1)["total"], 20)

    def test_variants_are_apart_and_changed_code_is_marked(self):
        def work(ns, code):
            return calls("mul", 100_000, variant="N=1", code_hash="a") + calls("mul", ns, variant="N=2", code_hash=code)
        rows = self.gate(work(100_000, "a"), work(120_000, "b"), status=1)["kernels"]
        self.assertEqual([(row["variant"], row["verdict"], row["code_changed"]) for row in rows],
                         [("N=2", "regressed", True), ("N=1", "within drift", False)])

    def test_an_edited_unnamed_shader_is_paired_unless_in_doubt(self):
        def unnamed(name, ns, count=20):
            return calls(name, ns, count, flags=64, code_hash=name)
        before = unnamed("compute_a", 100_000) + unnamed("compute_b", 100_000, 30) + unnamed("fragment_c", 100_000)
        after = unnamed("compute_x", 100_000, 30) + unnamed("compute_y", 120_000) + unnamed("fragment_z", 100_000, 9)
        result = self.gate(before, after, status=1)
        self.assertEqual({name: row["former_name"] for name, row in result["by name"].items()},
                         {"compute_y": "compute_a", "compute_x": "compute_b", "fragment_z": "fragment_c"})
        alike = self.gate(USUAL + unnamed("compute_a", 1000) + unnamed("compute_b", 1000), USUAL + unnamed("compute_x", 1000))
        self.assertEqual(alike["verdicts"]["compute_x"], "new")

    def test_containers_count_only_where_they_stand_in(self):
        work = USUAL + calls("pass", 10**6, kind="render_pass") + calls("buffer", 10**5, kind="batch", stands_in=True)
        self.assertEqual(self.gate(work, work)["verdicts"].keys(), {"blur", "sum", "buffer"})


class Runs(Case):
    def count(self, trace):
        return json.loads(self.diff(trace, USUAL, "--json").stdout)["before"]["runs"]

    def test_processes_of_a_launch_are_one_run(self):
        self.assertEqual(self.count(runs(USUAL)), 5)
        self.assertEqual(self.count(runs(USUAL, run=7)), 1)

    def test_processes_without_ids_are_one_run(self):
        self.assertEqual(self.count(runs(USUAL, run=0)), 1)
        self.assertIn("5 processes before have no run id", self.diff(runs(USUAL, run=0), USUAL).stdout)

    def test_launches_that_overlap_on_the_wall_clock_are_one_run(self):
        trace = add_process(runs(USUAL, [1, 1], start=1000), USUAL, start=1000, wall_offset_ns=traces.WALL_OFFSET_NS * 2)
        self.assertEqual(self.count(trace), 2)

    def test_ranks_are_one_run_even_if_they_take_turns(self):
        trace = traces.Trace()
        for _job, rank in itertools.product(range(3), range(4)):
            add_process(trace, USUAL, rank=str(rank), host=f"node{rank}")
        self.assertEqual(self.count(trace), 3)
        self.assertEqual(self.count(runs(USUAL, rank="0")), 5)


class Trouble(Case):
    def assert_undecided(self, after, message):
        self.assertIn(message, self.diff(USUAL, after, "--fail-above=5", status=2).stderr)
        self.assertRegex(self.diff(USUAL, after).stdout, f"problem: .*{message}")

    def test_a_different_device_or_mode(self):
        self.assert_undecided(runs(SLOWER, device="Other GPU"), "different device, only after: Other GPU")
        self.assert_undecided(runs(USUAL, mode="isolate"), "different mode, only after: isolate")
        self.assert_undecided(runs(USUAL, selection="granularity=pass"), "different selection")
        self.assert_undecided(runs(USUAL).record("counter", name="cycles"), "different counter")

    def test_another_driver_is_only_noted(self):
        after = runs(USUAL).record("device", name="Test GPU", driver="test 2.0")
        self.assertEqual(self.gate(USUAL, after)["notes"][0]["detail"], "test 2.0")

    def test_draws_on_a_tile_based_device_are_not_vouched_for(self):
        draws = calls("shade", 100_000, kind="draw")
        for work, vendor, notes in (draws, 0x13B5, 1), (draws, 0x1002, 0), (USUAL, 0x13B5, 0):
            after = runs(work).record("device", name="Test GPU", vendor_id=vendor)
            self.assertEqual(["--granularity pass" in note["message"] for note in self.gate(work, after)["notes"]], [True] * notes)

    def test_lossy_traces(self):
        self.assert_undecided(runs(USUAL).record("loss", count=3, reason="full"), "lost 3 records")
        self.assert_undecided(add_process(runs(USUAL), USUAL, ends=False), "1 of 6 runs after, a process crashed")
        self.assert_undecided(calls("blur", 0, unmeasured="why") + USUAL[20:], "mostly unmeasured: blur")
        self.gate(USUAL, runs(USUAL).record("loss", count=3, reason="counters only; it diverged"))
        with (self.scratch / "b.gpustamp").open("ab") as file:
            file.write(b"torn" * 20)
        self.assertIn("after is damaged", self.gpustamp("diff", "a.gpustamp", "b.gpustamp", "--fail-above=5", status=2).stderr)

    def test_what_is_always_missing_is_no_obstacle(self):
        self.gate(runs(USUAL, ends=False), runs(SLOWER, ends=False), status=1)
        work = USUAL + calls("never", 0, unmeasured="why") + calls("blur", 0, 1, unmeasured="why")
        self.assertEqual(self.gate(work, work)["verdicts"], {"blur": "within drift", "sum": "within drift", "never": "unmeasured"})

    def test_nothing_to_compare(self):
        self.assert_undecided(calls("other", 1000), "no kernel is timed in both")
        for empty in traces.Trace().process(), calls("blur", 0, unmeasured="why"):
            self.assertIn("b.gpustamp has no timed command", self.diff(USUAL, empty, status=2).stderr)
        self.gpustamp("diff", "a.gpustamp", "missing.gpustamp", status=2)

    def test_bad_usage(self):
        for options in (*(["--fail-above", value] for value in ("x", "-1", "nan", "", "5x", ".", "1e1")), ["--warm-up=101"],
                        ["--json", "--markdown"], ["c.gpustamp"]):
            run = self.diff(USUAL, USUAL, *options, status=2)
            self.assertEqual((run.stdout, "diff --help" in run.stderr), ("", True), options)
        self.gpustamp("diff", "a.gpustamp", status=2)


class Formats(Case):
    def test_names_stay_text(self):
        names = ["<b>@all *x* [a](b) &amp;", "a|b\\|`c` <i>", "line\nbreak\x1b[31m", "名前"]
        work = [call for name in names for call in calls(name, 1000, 2)] + calls(b"\xff", 1000, 2)
        self.assertEqual(self.gate(work, work)["verdicts"].keys(), {*names, "\ufffd"})
        self.assertNotRegex(self.diff(work, work).stdout, "\x1b|line\n")
        table = [line.split("|") for line in self.diff(work, work, "--markdown").stdout.splitlines() if line.startswith("|")]
        self.assertEqual((len(table), len({len(row) for row in table})), (8, 1))
        cells = [re.fullmatch(r" (?:`([^`]*)`|<code>((?:[\w ]|&#\d+;)*)</code>) ", row[1]) for row in table[2:-1]]
        self.assertLessEqual({names[0], names[1], names[3]}, {cell[1] or html.unescape(cell[2]) for cell in cells})

    def test_text_and_markdown_give_the_figures(self):
        before, after = runs(USUAL, [1] * 5), runs(SLOWER, [1] * 5)
        self.assertRegex(self.diff(before, after, "--fail-above=5", status=1).stdout,
                         r"\nblur +70.6% +20 +100 us +120 us +\+20.0% +\+19.1% to \+20.9% +regressed\n")
        self.assertRegex(self.diff(before, after, "--fail-above=5", "--markdown", status=1).stdout,
                         r"(?s)^\*\*FAIL: 1 kernel and the total are slower by more than 5.0%\*\*\n.*\| \*\*\+20.0%\*\* \|")

    def test_pipes(self):
        self.diff(USUAL, SLOWER)
        self.run_program(["bash", "-c", '"$0" diff <(cat a.gpustamp) <(cat b.gpustamp) --fail-above 5', harness.GPUSTAMP], status=1)

    def test_memory_does_not_grow_with_the_calls(self):
        def peak_kb(count):
            trace = traces.Trace().process(run=1)
            for i in range(count):
                trace.command("k", 1 + i * 10**4, 1000 + i % 5000, groups=(1 + i, 1, 1))
            path = trace.end().write(self.scratch / "a.gpustamp")
            # A process inherits the peak of the one that started it, so a small one must.
            script = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
                      "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
            path.write_bytes(path.read_bytes() * (count // 1000))
            command = [sys.executable, "-S", "-c", script, harness.GPUSTAMP, "diff", path, path]
            return int(harness.execute(command, sanitizers.REUSES_MEMORY).stdout)
        self.assertLess(peak_kb(40_000), peak_kb(1000) + 4000)
