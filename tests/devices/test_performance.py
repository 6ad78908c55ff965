"""Performance counters and shader statistics on the fake device, whose values say which commands they enclose."""
import json
import re

import harness
from device_case import FAKE_DEVICE, NO_HOST_RESET, DeviceCase

# The fake reads one bank in a pass. The third has a counter of render-pass scope, the fourth one of buffer scope.
BANKS = (("Fake Work", "Fake Commands", "Fake Execution", "Fake Debt"),
         ("Fake Bytes", "Fake Balance", "Fake Busy", "Fake Latency"),
         ("Fake Loads", "Fake Tiles"),
         ("Fake Cycles",))
PER_COMMAND = BANKS[0] + BANKS[1]
QUERIES = 8192  # that the profiler has for one pass
# The fake checks both rules itself. Validation 1.3.239 finds no query's end to be last, and every version counts a
# pass as submitted only once the program has waited for it.
FALSE_ALARMS = "vkCmdEndQuery-queryPool-03227|has only been submitted for 0 of the passes"
# Validation keeps the state of every query, timestamps too, by the pass index of its submission.
SECOND_PASS_ALARMS = "vkCmdBeginQuery.*not reset|vkCmdCopyQueryPoolResults-None-08752"


def truth(names, work, commands=1, execution=1):
    values = {"Fake Work": work, "Fake Commands": 2**31 + commands, "Fake Execution": execution, "Fake Debt": -work,
              "Fake Bytes": 2**53 + 1 + 2 * work, "Fake Balance": -work * 2**33, "Fake Busy": work / 4,
              "Fake Latency": 2**25 + work / 2, "Fake Loads": 5 * work, "Fake Tiles": 3 * work,
              "Fake Cycles": 7 * work + 1000 * execution}
    return {name: values[name] for name in names}


def values(run, kind, prefix="Fake "):
    return [{name: value for name, value in record.get("counters", {}).items() if name.startswith(prefix)}
            for record in run.commands(kind)]


def of_type(run, name):
    return [record for record in run.records if record["type"] == name]


def planned(run):
    """The names in each pass, as the trace announces them."""
    passes = {}
    for record in of_type(run, "counter"):
        if record["name"].startswith("Fake "):
            passes.setdefault(record["pass"], set()).add(record["name"])
    return [passes[number] for number in range(len(passes))]


class CounterCase(DeviceCase):
    PROGRAM = "device-performance"

    def counted(self, names, *arguments, fake=None, env=None, **options):
        return self.faked(*arguments, fake={"performance": 1} | (fake or {}), excused=FALSE_ALARMS,
                          env={"GPUSTAMP_COUNTERS": ",".join(names)} | (env or {}), **options)

    def report_rows(self, trace):
        return {row["name"]: row for row in json.loads(self.gpustamp("report", "--json", trace).stdout)["rows"]}


class OnePass(CounterCase):
    def test_every_storage_type_arrives_exactly_on_its_dispatch(self):
        for bank in BANKS[:2]:
            with self.subTest(bank):
                run = self.counted(bank, "dispatches", 3)
                self.assertEqual(values(run, "dispatch"), [truth(bank, work) for work in range(1, 7)])
                self.assert_all_timed(run)

    def test_draws(self):
        run = self.counted(BANKS[0], "draws", 2)
        self.assertEqual(values(run, "draw"), [truth(BANKS[0], 3 * number) for number in range(1, 9)])

    def test_the_widest_scope_puts_values_on_render_passes(self):
        run = self.counted(BANKS[2], "draws", 2)
        self.assertEqual(values(run, "render_pass"), [truth(BANKS[2], 3 * sum) for sum in (3, 7, 11, 15)])
        self.assertEqual(values(run, "draw"), [{}] * 8)

    def test_buffer_scope_puts_values_on_batches(self):
        run = self.counted(BANKS[3], "dispatches", 3)
        self.assertEqual(values(run, "batch"), [truth(BANKS[3], work) for work in (3, 7, 11)])
        self.assertEqual(values(run, "dispatch"), [{}] * 6)
        self.assert_all_timed(run)

    def test_each_resubmission_has_its_own_values(self):
        for call in ((), ("submit2",)):
            with self.subTest(call):
                run = self.counted(BANKS[0], "resubmitted", *call)
                self.assertEqual(values(run, "dispatch"), [truth(BANKS[0], work, execution=execution)
                                                           for execution in range(1, 6) for work in (1, 2)])

    def test_values_are_read_before_a_resubmission_overwrites_them(self):
        run = self.counted(BANKS[0], "resubmitted", fake={"blind_worker": 1})
        self.assertEqual([found.get("Fake Execution") for found in values(run, "dispatch")], sorted([*range(1, 6)] * 2))

    def test_nothing_is_read_before_its_submission_reaches_the_driver(self):
        run = self.counted(BANKS[0], "dispatches", 3, fake={"submit_us": 40000})
        self.assertEqual(values(run, "dispatch"), [truth(BANKS[0], work) for work in range(1, 7)])

    def test_commands_beyond_the_last_query_lack_values(self):
        run = self.counted(["Fake Work"], "crowded", QUERIES + 5, validate=False)
        self.assertEqual(values(run, "dispatch")[:-2], [{"Fake Work": 1}] * QUERIES + [{}] * 5)
        self.assertIn(values(run, "dispatch")[-1], ({}, {"Fake Work": 2}))
        self.assertIn("no query was left", run.stderr)
        self.assert_all_timed(run)

    def test_random_streams_break_no_rule(self):
        for seed in range(1, 4):
            for name, kind, expected in (("Fake Commands", None, 2**31 + 1), ("Fake Tiles", "render_pass", None)):
                with self.subTest(name, seed=seed):
                    run = self.counted([name], "streams", seed, program="vulkan-random", validate=False, compare=False)
                    found = {counters[name] for counters in values(run, kind) if counters}
                    self.assertTrue(found)
                    if expected:
                        self.assertEqual(found, {expected})

    def test_patterns_and_presets_leave_buffer_scope_alone(self):
        run = self.counted(["all", "Fake *"], "dispatches", 1)
        names = [record["name"] for record in run.records if record["type"] == "counter"]
        self.assertIn("Fake Tiles", names)
        self.assertNotIn("Fake Cycles", names)

    def test_a_resubmitted_buffer_of_buffer_scope(self):
        run = self.counted(BANKS[3], "resubmitted")
        self.assertEqual(values(run, "batch"), [truth(BANKS[3], 3, execution=number) for number in range(1, 6)])

    def test_secondaries(self):
        run = self.counted(BANKS[0], "secondaries", 2)
        self.assertEqual(values(run, "dispatch"), [truth(BANKS[0], work, execution=execution) for first in (2, 4)
                                                   for execution in (1, 2) for work in (first, 1, first + 1)])

    def test_buffer_scope_gives_no_part_of_a_buffer_with_secondaries(self):
        run = self.counted(BANKS[3], "secondaries", 2)
        self.assertEqual([found for found in values(run, "batch") if found], [])
        self.assert_all_timed(run)

    def test_simultaneous_use_gets_no_values(self):
        run = self.counted(BANKS[0], "simultaneous")
        self.assertEqual(values(run, "dispatch"), [{}] * 4 + [truth(BANKS[0], 3), truth(BANKS[0], 4)])
        self.assert_all_timed(run)

    def test_a_compute_family_has_its_own_numbers_for_counters(self):
        run = self.counted([*BANKS[0], "Fake Tiles"], "second_family", 4, fake={"families": "general,compute"})
        self.assertEqual(values(run, "dispatch"), [truth(BANKS[0], work) for work in range(1, 9)])

    def test_statistics_on_a_compute_family_ask_for_no_graphics_stage(self):
        self.require_statistics()
        device = next(record for record in self.counted([], "dispatches", 1).records if record["type"] == "device")
        if re.match(r"llvmpipe Mesa 2[234]\.", device.get("driver", "")):
            self.skipTest("this lavapipe crashes unless a graphics pipeline is bound, which the faked family forbids")
        run = self.counted(["statistics"], "second_family", 4, fake={"families": "general,compute"})
        self.assertEqual([record["counters"]["compute_shader_invocations"] for record in run.commands("dispatch")],
                         [record["groups"][0] * record["group_size"][0] for record in run.commands("dispatch")])
        self.assertEqual(len(run.commands("dispatch")), 8)

    def test_counters_are_announced(self):
        run = self.counted(["Fake Busy", "Fake Tiles", "Fake Cycles"], "dispatches", 1)
        self.assertEqual({record["name"]: (record["unit"], record["scope"], record["description"])
                          for record in of_type(run, "counter")},
                         {"Fake Busy": ("percent", "command", "What Fake Busy counts"),
                          "Fake Tiles": ("count", "render_pass", "What Fake Tiles counts"),
                          "Fake Cycles": ("cycles", "command_buffer", "What Fake Cycles counts")})
        self.assertEqual(of_type(run, "device")[-1]["counter_passes"], 3)


class Rotation(CounterCase):
    def assert_rotated(self, run, recordings):
        passes = planned(run)
        self.assertCountEqual(passes, map(set, BANKS[:2]))
        self.assertEqual(values(run, "dispatch"),
                         [truth(passes[number // 2 % 2], number + 1) for number in range(2 * recordings)])

    def test_each_recording_takes_the_next_pass(self):
        for pools in (1, "multiple_pools"):
            with self.subTest(pools):
                self.assert_rotated(self.counted(PER_COMMAND, "dispatches", 6, fake={"performance": pools}), 6)

    def test_recordings_in_one_batch(self):
        self.assert_rotated(self.counted(PER_COMMAND, "together"), 8)

    def test_all_scopes_take_turns(self):
        run = self.counted(["Fake *", "Fake Cycles"], "draws", 4)
        passes = planned(run)
        self.assertCountEqual(passes, map(set, BANKS))
        draws, render_passes, batches = [], [], []
        for number, names in enumerate(passes):
            works = [3 * (4 * number + draw) for draw in (1, 2, 3, 4)]
            draws += [truth(names & set(PER_COMMAND), work) for work in works]
            render_passes += [truth(names & set(BANKS[2]), sum(works[at:at + 2])) for at in (0, 2)]
            batches += [truth(names & set(BANKS[3]), sum(works))]
        self.assertEqual([values(run, kind) for kind in ("draw", "render_pass", "batch")],
                         [draws, render_passes, batches])

    def test_a_secondary_never_brings_a_second_pool_or_wrong_values(self):
        for pools in (1, "multiple_pools"):
            with self.subTest(pools):
                run = self.counted(PER_COMMAND, "secondaries", 4, fake={"performance": pools})
                expected = [(work, execution) for first in (2, 4, 6, 8) for execution in (1, 2)
                            for work in (first, 1, first + 1)]
                found = values(run, "dispatch")
                self.assertEqual(len(found), len(expected))
                self.assertEqual(found, [truth(names, work, execution=execution)
                                         for names, (work, execution) in zip(found, expected)])
                self.assertTrue(any(found))

    def test_the_report_shows_coverage(self):
        run = self.counted(["Fake Work", "Fake Balance"], "dispatches", 4, output=".gpustamp")
        counters = self.report_rows(run.trace)["first"]["counters"]
        for names, works in zip(planned(run), ((1, 5), (3, 7))):
            [name] = names
            self.assertEqual(counters[name], {"value": truth(names, sum(works))[name], "total": "sum", "commands": 2,
                                              "coverage": 0.5})

    def test_counter_pass_holds_one_pass(self):
        for number in (0, 1):
            run = self.counted(PER_COMMAND, "dispatches", 2, env={"GPUSTAMP_COUNTER_PASS": number})
            self.assertEqual(values(run, "dispatch"), [truth(planned(run)[number], work) for work in range(1, 5)])


class Replay(CounterCase):
    def replayed(self, names, *arguments):
        trace = self.scratch / "replayed.gpustamp"
        layers = harness.layer_environment([harness.layer_folder(), FAKE_DEVICE])
        run = self.gpustamp("run", "--replay", "-o", trace, "--", harness.program(self.PROGRAM), *arguments,
                            env=layers | {"FAKE_DEVICE_PERFORMANCE": 1, "GPUSTAMP_COUNTERS": ",".join(names)})
        self.assertNotIn("diverged", run.stderr)
        run.trace, run.records = trace, harness.load_records(trace)
        return run

    def test_every_dispatch_gets_every_counter(self):
        run = self.replayed(PER_COMMAND, "resubmitted")
        self.assertEqual(values(run, "dispatch"), [truth(PER_COMMAND, work, execution=execution)
                                                   for execution in range(1, 6) for work in (1, 2)])
        counters = self.report_rows(run.trace)["second"]["counters"]
        self.assertEqual({name: counters[name]["coverage"] for name in PER_COMMAND}, dict.fromkeys(PER_COMMAND, 1))

    def test_every_scope(self):
        run = self.replayed(["Fake *", "Fake Cycles"], "draws", 2)
        self.assertEqual(values(run, "draw"), [truth(PER_COMMAND, 3 * number) for number in range(1, 9)])
        self.assertEqual(values(run, "render_pass"), [truth(BANKS[2], 3 * sum) for sum in (3, 7, 11, 15)])
        self.assertEqual(values(run, "batch"), [truth(BANKS[3], 3 * sum) for sum in (10, 26)])

    def test_secondaries(self):
        run = self.replayed(PER_COMMAND, "secondaries", 1)
        self.assertEqual(values(run, "dispatch"), [truth(PER_COMMAND, work, execution=execution)
                                                   for execution in (1, 2) for work in (2, 1, 3)])


class StandingBack(CounterCase):
    def test_counters_are_off_by_default(self):
        run = self.faked("dispatches", 1, fake={"performance": 1, "executables": 1})
        self.assertEqual([record for record in run.records if "counters" in record], [])
        self.assertEqual((run.log["lock"], run.log["performance_pool"], run.log["pipeline"]), ([], [], [["0"]] * 4))
        self.assertNotRegex(str(run.log["create_device"]), "performance_query|executable")

    def test_a_busy_lock_costs_only_the_counters(self):
        run = self.counted(BANKS[0], "dispatches", 2, fake={"lock_busy": 1})
        self.assertEqual(len(run.log["lock"]), 1)
        self.assertEqual(values(run, "dispatch"), [{}] * 4)
        self.assert_all_timed(run)
        self.assertIn("lock", run.stderr)

    def test_a_device_without_host_resets_costs_only_the_counters(self):
        run = self.counted(BANKS[0], "resubmitted", fake={"hide": NO_HOST_RESET})
        self.assertEqual(values(run, "dispatch"), [{}] * 10)
        self.assert_all_timed(run)
        self.assertIn("lacks hostQueryReset", run.stderr)

    def test_a_program_with_its_own_queries_keeps_them(self):
        for name in ("command_scope", "pass_scope", "buffer_scope"):
            excused = FALSE_ALARMS + (f"|{SECOND_PASS_ALARMS}" if name == "command_scope" else "")
            for counters in ("Fake *,Fake Cycles", ""):
                with self.subTest(name, counters=counters):
                    run = self.faked(name, program="device-rules", fake={"performance": 1},
                                     env={"GPUSTAMP_COUNTERS": counters}, excused=excused)
                    self.assertEqual(len(run.log["performance_pool"]), 1)
                    self.assertTrue(run.commands())
                    if name != "buffer_scope":
                        self.assert_all_timed(run)
                    self.assertFalse(any(values(run, None)))


class ShaderStatistics(CounterCase):
    def test_each_dispatch_has_those_of_its_pipeline(self):
        run = self.faked("dispatches", 2, fake={"executables": 1}, env={"GPUSTAMP_COUNTERS": "statistics"},
                         output=".gpustamp")
        self.assertEqual(values(run, "dispatch", "shader."), 2 * [
            {"shader.Registers": 10, "shader.Slack": -1, "shader.Occupancy": 0.5, "shader.Spills": 0},
            {"shader.Registers": 11, "shader.Slack": -2, "shader.Occupancy": 1.5, "shader.Spills": 1}])
        total = self.report_rows(run.trace)["second"]["counters"]["shader.Registers"]
        self.assertEqual((total["value"], total["total"]), (11, "mean"))

    def test_a_draw_has_those_of_both_its_shaders(self):
        run = self.faked("draws", 1, fake={"executables": 1}, env={"GPUSTAMP_COUNTERS": "statistics"})
        self.assertEqual([sorted(value for name, value in found.items() if name.endswith("Registers"))
                          for found in values(run, "draw", "shader.")], [[14, 114]] * 4)
