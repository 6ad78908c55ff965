"""Trace files that cannot be made, cannot grow or do not answer."""
import io
import os
import resource
import select
import subprocess
from pathlib import Path

import fault_case
from fault_case import FORMATS, account, said, side_by_side, wait_until

UNWRITTEN = r"(\d+) (?:lost: counted above, but|records) could not be\s+written"
# As JSON Lines, more than the library holds back for a file that fails.
FLOOD = 24000


def limit_size(victim, size):
    resource.prlimit(victim.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def fill(path):
    with path.open("wb", buffering=0) as file:
        try:
            while True:
                file.write(bytes(4096))
        except OSError:
            return


def holds(trace, commands):
    try:
        return account(trace).recorded == commands
    except (AssertionError, ValueError):
        return False  # It was read in the middle of a write.


class Disks(fault_case.FaultCase):
    def small_disk(self):
        """A tmpfs in a namespace of its own, which any user may make where the system allows that."""
        script = 'mount -t tmpfs -o size=16m none "$0" && echo && read -r _'
        place = self.scratch / "disk"
        place.mkdir()
        holder = self.enterContext(subprocess.Popen(["unshare", "-Urm", "sh", "-c", script, place], text=True,
                                                    stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                                    stderr=subprocess.PIPE))
        if not holder.stdout.readline():
            self.skipTest(f"cannot mount a small disk: {holder.stderr.read().strip()}")
        return Path(f"/proc/{holder.pid}/root{place}")

    def assert_counts_its_loss(self, victim, commands, error):
        found = account(victim.trace)
        self.assertEqual(found.recorded + found.lost, commands, victim.stderr)
        self.assertGreater(found.lost, 0)
        self.assertIsNot(found.ended, False)
        self.assertEqual(said(UNWRITTEN, victim.stderr), found.lost, victim.stderr)
        self.assertEqual(victim.stderr.count(error), 1, victim.stderr)
        return found

    def start_with_some_written(self, steps, output, **options):
        victim = self.start(f"open run=10 meet {steps}", output, **options).arrive()
        wait_until(lambda: holds(victim.trace, 10))
        return victim

    def test_a_trace_at_the_size_limit_counts_what_it_lacks(self):
        def check(extension):
            victim = self.start_with_some_written("run=2000 close", f"trace{extension}")
            limit_size(victim, victim.trace.stat().st_size + 3000)
            found = self.assert_counts_its_loss(victim.go().finish(), 2010, "File too large")
            self.assertGreater(found.recorded, 0)
        side_by_side(check, FORMATS)

    def test_a_trace_with_no_room_at_all_makes_some_for_the_count(self):
        def check(extension):
            victim = self.start("open run=600 meet run=10 close", f"trace{extension}").arrive()
            wait_until(lambda: holds(victim.trace, 600))
            limit_size(victim, victim.trace.stat().st_size)
            self.assert_counts_its_loss(victim.go().finish(), 610, "File too large")
        side_by_side(check, FORMATS)

    def test_a_disk_that_stays_full(self):
        disk = self.small_disk()
        victim = self.start_with_some_written("run=2000 close", disk / "trace.gpustamp")
        fill(disk / "filler")
        self.assert_counts_its_loss(victim.go().finish(), 2010, "No space left")

    def test_a_disk_that_is_full_for_a_while_costs_nothing(self):
        disk = self.small_disk()
        fill(disk / "filler")
        victims = [self.start("open run=300 meet run=10 close", disk / f"trace{each}") for each in FORMATS]
        for victim in victims:
            victim.arrive()
            wait_until(lambda: "No space left" in victim.stderr)
        (disk / "filler").unlink()
        for victim in victims:
            wait_until(lambda: victim.trace.stat().st_size)
            self.assert_whole(victim.go().finish().trace, 310)

    def test_writing_resumes_after_a_long_failure(self):
        # The printed lines tell how far the profiler has got. A pipe knows no size limit.
        reader, writer = self.pipe()
        victim = self.start_with_some_written(f"run={FLOOD} meet run=7", "trace.jsonl", stdout=writer,
                                              env={"PrintTimestampPacketContents": 1})
        limit_size(victim, victim.trace.stat().st_size + 3000)
        victim.go().arrive()
        writer.close()
        lines = io.BufferedReader(reader)
        for _ in range(FLOOD + 10):
            lines.readline()
        limit_size(victim, resource.RLIM_INFINITY)
        wait_until(lambda: b'"type":"loss"' in victim.trace.read_bytes()[-4096:])
        self.assert_counts_its_loss(victim.go().finish(), FLOOD + 17, "File too large")
        self.assertEqual(victim.trace.read_text().partition('"type":"loss"')[2].count('"type":"command"'), 7)

    def test_an_unwritable_folder(self):
        folder = self.scratch / "locked"
        folder.mkdir(0o500)
        for summary in "01":
            victim = self.start("unprivileged open run=10 run=5 close", folder / "trace.gpustamp",
                                {"GPUSTAMP_SUMMARY": summary}).finish()
            self.assertEqual(victim.stderr.count("Permission denied"), 1, victim.stderr)
            self.assertEqual(said(UNWRITTEN, victim.stderr), 15, victim.stderr)
            self.assertNotIn("trace: ", victim.stderr)
        self.assertEqual(list(folder.iterdir()), [])

    def test_a_folder_that_becomes_writable(self):
        folder = self.scratch / "locked"
        folder.mkdir(0o500)
        victim = self.start("unprivileged open run=10 meet run=5 close", folder / "trace.csv").arrive()
        wait_until(lambda: "Permission denied" in victim.stderr)
        folder.chmod(0o700)
        self.assert_whole(victim.go().finish().trace, 15)

    def start_into_fifo(self, steps):
        """The library never opens a file that exists, except for the launcher's."""
        fifo = self.scratch / "fifo.gpustamp"
        os.mkfifo(fifo)
        reader = self.enterContext(os.fdopen(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0))
        return self.start(steps, env={"GPUSTAMP_LAUNCHER_TRACE": fifo}), reader

    def test_a_file_that_does_not_answer_holds_nothing_up(self):
        victim, reader = self.start_into_fifo(f"open run=10 meet run={FLOOD} close open run=10 close")
        victim.arrive()
        # A chunk of the flood is larger than the pipe, so a small one must get there first.
        wait_until(lambda: select.select([reader], [], [], 0)[0])
        victim.go().finish()
        victim.trace.write_bytes(reader.read())
        recorded = account(victim.trace).recorded
        self.assertEqual(recorded + said(UNWRITTEN, victim.stderr), FLOOD + 20, victim.stderr)
        self.assertLess(recorded, FLOOD)
        self.assertEqual(victim.stderr.count("stalled"), 1, victim.stderr)

    def test_a_trace_whose_reader_has_gone(self):
        victim, reader = self.start_into_fifo("open run=10 close meet open run=5 close")
        victim.arrive()
        wait_until(reader.read)
        reader.close()
        victim.go().finish()
        self.assertEqual(said(UNWRITTEN, victim.stderr), 5, victim.stderr)


class VulkanDisks(Disks, fault_case.Vulkan):
    pass


class OpenCLDisks(Disks, fault_case.OpenCL):
    pass
