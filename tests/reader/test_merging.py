"""Many traces as one: clocks, repeats, pipes and progress."""
import json
import os
import random
import resource
import select
import subprocess
import time

import harness
import traces
from traces import WALL_OFFSET_NS

SECOND = 10**9
DAY = 86400 * SECOND
TIMES = {"submit_ns", "start_ns", "end_ns", "queued_ns", "submitted_ns", "complete_ns", "time_ns"}


class Case(harness.TestCase):
    def make(self, name, later=0, start=5000, **process):
        """A process whose clock started `later` than the usual one, with every time field of every type."""
        made = traces.Trace().process(wall_offset_ns=WALL_OFFSET_NS + later, program=name, **process)
        made.command(name, start, 100, queued_ns=start - 2, submitted_ns=start - 1, complete_ns=start + 200)
        made.command("at zero", 0, 7).command("untimed", start, unmeasured="lost").host("wait", start, 60)
        made.record("object", object_type="queue", name="q", handle=1, time_ns=start).record("loss", count=1, reason="full")
        return made.end(start + 300).write(self.scratch / f"{name}.gpustamp")

    def merge(self, *paths, output="merged.jsonl"):
        self.said = self.gpustamp("export", *paths, "-o", output).stderr
        return self.scratch / output

    def shifts(self, *paths):
        """How far each process moves, by program."""
        return {record["program"]: record.get("shift_ns", 0) for record in harness.load_records(self.merge(*paths))
                if record["type"] == "process"}

    def commands(self, *paths):
        run = self.gpustamp("report", "--json", *paths)
        self.said = run.stderr
        return json.loads(run.stdout)["commands"]

    def start(self, *arguments, **options):
        process = self.enterContext(subprocess.Popen([harness.GPUSTAMP, *arguments], cwd=self.scratch,
                                                     env=harness.clean_environment(), **options))
        self.addCleanup(process.kill)
        return process


class Clocks(Case):
    def test_every_time_moves_and_nothing_else(self):
        paths = [self.make("a", DAY, host="beta", boot_id="b", boot_offset_ns=50), self.make("b", boot_id="a")]
        late, early = map(harness.load_records, paths)
        late[0].update(wall_offset_ns=WALL_OFFSET_NS, boot_offset_ns=50 - DAY, shift_ns=DAY)
        moved = [{key: value + DAY if key in TIMES else value for key, value in record.items()} for record in late]
        self.assertEqual({key for record in moved for key in record} & TIMES, TIMES)
        self.assertEqual(harness.load_records(self.merge(*paths)), moved + early)
        self.assertRegex(self.said, r"^gpustamp: aligned 2 hosts by wall clock; .* as good as the hosts' clocks\n\Z")

    def test_one_boot_never_moves(self):
        paths = [self.make("a", boot_id="x"), self.make("stepped", DAY, boot_id="x"),
                 self.make("contained", 40, host="4f2a", boot_id="x")]
        self.assertEqual((self.shifts(*paths), self.said), ({"a": 0, "stepped": 0, "contained": 0}, ""))
        self.assertEqual(self.shifts(*paths, self.make("other", -DAY, host="beta", boot_id="y")),
                         {"a": DAY + 40, "stepped": DAY + 40, "contained": DAY + 40, "other": 0})

    def test_two_boots_of_one_host(self):
        self.assertEqual(self.shifts(self.make("a", 30, boot_id="x"), self.make("b", boot_id="y")), {"a": 30, "b": 0})
        self.assertIn("aligned 2 boots", self.said)

    def test_without_boot_ids(self):
        hour = 3600 * SECOND
        paths = [self.make("first", start=hour), self.make("stepped", 60 * SECOND, start=hour, boot_id="x"),
                 self.make("woken", DAY, start=hour, boot_offset_ns=DAY), self.make("rebooted", 2 * DAY),
                 self.make("elsewhere", 70 * SECOND, host="beta")]
        self.assertEqual(self.shifts(*paths), {"first": 0, "stepped": 0, "woken": 0,
                                               "rebooted": 2 * DAY - 60 * SECOND, "elsewhere": 10 * SECOND})

    def test_a_wall_clock_that_was_never_set(self):
        self.assertEqual(self.shifts(self.make("a"), self.make("board", -WALL_OFFSET_NS - 5, host="beta")),
                         {"a": WALL_OFFSET_NS + 5, "board": 0})

    def test_any_order_and_any_stages_give_one_result(self):
        chance = random.Random(7)
        for _ in range(10):
            boots = [(chance.choice("abc"), chance.randrange(-100, 100) * DAY + number * 3600 * SECOND,
                      chance.choice([None, str(number)])) for number in range(4)]
            paths = [self.make(f"p{number}", later + chance.randrange(1000), host=host, boot_id=boot_id)
                     for number, (host, later, boot_id) in enumerate(chance.choices(boots, k=8))]
            direct = sorted(self.merge(*paths).read_text().splitlines())
            chance.shuffle(paths)
            part = self.merge(*paths[:5], output="part.gpustamp")
            whole = self.merge(*paths[5:], part, output="whole.gpustamp")
            self.assertEqual(sorted(self.merge(whole).read_text().splitlines()), direct)

    def test_real_processes_carry_the_boot_id(self):
        self.gpustamp("run", "-o", "a.jsonl", harness.program("fake-work"), "kernel", "1")
        with open("/proc/sys/kernel/random/boot_id", encoding="ascii") as file:
            self.assertEqual(harness.load_records(self.scratch / "a.jsonl")[0]["boot_id"], file.read().strip())


class Repeats(Case):
    def test_a_trace_counts_once_under_any_name(self):
        path = self.make("a")
        (self.scratch / "link").symlink_to(path)
        (self.scratch / "copy").write_bytes(path.read_bytes())
        for other in (path, "link", "copy"):
            self.assertEqual(self.commands(path, other), 3)
            self.assertRegex(self.said, r"^gpustamp: .* is the same trace as .*a.gpustamp; reading it once\n\Z")

    def test_a_merged_trace_beside_its_part(self):
        part = self.make("a", DAY, host="beta")
        self.assertEqual(self.commands(self.merge(part, self.make("b"), output="all.gpustamp"), part), 9)
        self.assertRegex(self.said, "all.gpustamp and .*a.gpustamp share a process; .* count twice")

    def test_a_trace_appended_to_itself(self):
        (self.scratch / "twice").write_bytes(self.make("a").read_bytes() * 2)
        self.assertEqual(self.commands("twice"), 6)
        self.assertIn("same records more than once", self.said)

    def test_traces_without_records_are_no_repeats(self):
        empty = [traces.Trace().write(self.scratch / f"{name}.gpustamp") for name in "xy"]
        self.assertEqual((self.commands(*empty, self.make("a")), self.said), (3, ""))


class Sources(Case):
    def test_more_traces_and_pipes_than_descriptors(self):
        names = [self.make(f"p{number}").name for number in range(40)]
        pipes = [f"pipe-{number}" for number in range(20)]
        for pipe in pipes:
            os.mkfifo(self.scratch / pipe)
        process = self.start("report", "--json", *pipes, *names[20:], stdout=subprocess.PIPE,
                             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (12, 12)))
        for pipe, name in zip(pipes, names):
            (self.scratch / pipe).write_bytes((self.scratch / name).read_bytes())
        self.assertEqual(json.load(process.stdout)["commands"], 120)

    def while_opening(self, path, change):
        """Changes a trace after it has been looked at, while a pipe holds the command up."""
        os.mkfifo(self.scratch / "pipe")
        process = self.start("export", path, "pipe", "-o", "out.jsonl", stderr=subprocess.PIPE, text=True)
        with open(self.scratch / "pipe", "wb") as pipe:
            change()
            pipe.write(self.make("piped").read_bytes())
        return process.stderr.read(), process.wait()

    def test_a_growing_trace_is_read_as_it_was(self):
        path = self.make("a")
        longer = path.read_bytes() + self.make("later", DAY, host="beta").read_bytes()
        self.assertEqual(self.while_opening(path, lambda: path.write_bytes(longer)), ("", 0))
        self.assertEqual([record["program"] for record in harness.load_records(self.scratch / "out.jsonl")
                          if "program" in record], ["a", "piped"])

    def test_a_replaced_trace_is_refused(self):
        path = self.make("a")
        self.assertEqual(self.while_opening(path, lambda: self.make("b").replace(path)),
                         (f"gpustamp: {path} changed while it was being read\n", 2))
        self.assertFalse((self.scratch / "out.jsonl").exists())

    def test_damage_is_said_and_counted_once(self):
        (self.scratch / "torn").write_bytes(self.make("a").read_bytes()[:50] + self.make("b").read_bytes())
        for source in ("torn", "<(cat torn)"):
            run = harness.execute(["bash", "-c", f'"$0" report --json {source}', harness.GPUSTAMP], cwd=self.scratch)
            self.assertEqual((json.loads(run.stdout)["damaged_bytes"], run.stderr.count("torn or damaged")), (50, 1))

    def test_an_endless_stream_is_refused_and_leaves_no_file(self):
        self.assertIn("not a gpustamp trace",
                      self.gpustamp("report", "/dev/zero", env={"TMPDIR": self.scratch}, status=2).stderr)
        self.assertEqual(os.listdir(self.scratch), [])

    def test_only_pipes_need_a_temporary_folder(self):
        missing = {"TMPDIR": self.scratch / "missing"}
        self.gpustamp("report", self.make("a"), env=missing)
        self.assertIn("set TMPDIR", self.gpustamp("report", "/dev/null", env=missing, status=2).stderr)


class Progress(Case):
    def export_slowly(self, stderr, is_done):
        process = self.start("export", "/dev/stdin", "-o", "out.jsonl", stdin=subprocess.PIPE, stderr=stderr, bufsize=0)
        deadline = time.monotonic() + harness.TIMEOUT_S
        while not is_done() and time.monotonic() < deadline:
            process.stdin.write(self.make("a").read_bytes())
            time.sleep(0.05)
        process.stdin.close()
        self.assertEqual(process.wait(), 0)
        return process

    def test_shows_on_a_terminal_and_is_wiped(self):
        screen, terminal = os.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.export_slowly(terminal, lambda: select.select([screen], [], [], 0)[0])
        os.write(terminal, b"$")
        shown, line = b"", ""
        while not shown.endswith(b"$"):
            shown += os.read(screen, 4096)
        self.assertRegex(shown.decode(), r"^checking [\d.]+ k?B *\r[^\n]*\r\$\Z")
        for drawn in shown.decode().split("\r"):
            line = drawn + line[len(drawn):]
        self.assertEqual(line.rstrip(), "$")

    def test_never_shows_in_a_pipe(self):
        until = time.monotonic() + 1
        self.assertEqual(self.export_slowly(subprocess.PIPE, lambda: time.monotonic() > until).stderr.read(), b"")
