"""Printed lines and messages that nobody reads."""
import os
import select

import fault_case
from fault_case import said, side_by_side, wait_until

PACKETS = {"PrintTimestampPacketContents": 1}
UNPRINTED = r"(\d+) lines? could not be printed"


def clog(writer):
    os.set_blocking(writer.fileno(), False)
    while writer.write(bytes(select.PIPE_BUF)):
        pass
    os.set_blocking(writer.fileno(), True)


def recorded(victim):
    return victim.trace.read_text().count('"type":"command"') if victim.trace.exists() else 0


class Streams(fault_case.FaultCase):
    def blocked_stdout(self):
        reader, writer = self.pipe()
        victim = self.start("open run=3000 meet run=5", "trace.jsonl", PACKETS, stdout=writer).arrive()
        wait_until(lambda: recorded(victim) == 3000)
        self.assert_whole(victim.go().finish().trace, 3005)
        writer.close()
        printed = reader.read().count(b"Timestamp")
        self.assertLess(printed, 3000)
        self.assertEqual(printed + said(UNPRINTED, victim.stderr), 3005, victim.stderr)

    def blocked_stderr(self):
        _, writer = self.pipe()
        clog(writer)
        env = {"GPUSTAMP_ISOLATE": "nonsense", "GPUSTAMP_PRINT_FILE": "missing/lines"} | PACKETS
        victim = self.start("open run=10 meet run=5 close", "trace.jsonl", env, stderr=writer).arrive()
        wait_until(lambda: recorded(victim) == 10)
        self.assert_whole(victim.go().finish().trace, 15)

    def blocked_print_file(self):
        fifo = self.scratch / "fifo"
        os.mkfifo(fifo)
        self.addCleanup(os.close, os.open(fifo, os.O_RDONLY | os.O_NONBLOCK))
        with fifo.open("wb", buffering=0) as writer:
            clog(writer)
        env = {"PrintDeviceAndEngineIdOnSubmission": 1, "GPUSTAMP_PRINT_FILE": fifo}
        victim = self.start("open run=1 run=1 run=1 close", env=env).finish()
        self.assert_whole(victim.trace, 3)
        self.assertEqual(said(UNPRINTED, victim.stderr), 3, victim.stderr)

    def test_a_blocked_stream_holds_up_neither_the_trace_nor_the_program(self):
        # Each waits out the library's patience at exit.
        side_by_side(lambda check: check(), [self.blocked_stdout, self.blocked_stderr, self.blocked_print_file], 3)

    def test_a_late_reader_gets_every_line(self):
        for steps in ("", "nonblocking_stdout"):
            reader, writer = self.pipe()
            victim = self.start(f"{steps} open run=3000 meet", "trace.jsonl", PACKETS, stdout=writer).arrive()
            wait_until(lambda: recorded(victim) == 3000)
            writer.close()
            victim.go()
            self.assertEqual(reader.read().count(b"Timestamp"), 3000)
            self.assertNotIn("could not", victim.finish().stderr)

    def test_a_closed_stdout(self):
        reader, writer = self.pipe()
        reader.close()
        victim = self.start("open run=100 run=100", env=PACKETS, stdout=writer).finish()
        self.assert_whole(victim.trace, 200)
        self.assertEqual(victim.stderr.count("Broken pipe"), 1, victim.stderr)
        self.assertEqual(said(UNPRINTED, victim.stderr), 200, victim.stderr)

    def test_a_closed_stderr(self):
        reader, writer = self.pipe()
        reader.close()
        victim = self.start("open run=10 close", env={"GPUSTAMP_ISOLATE": "nonsense"}, stderr=writer).finish()
        self.assert_whole(victim.trace, 10)


class VulkanStreams(Streams, fault_case.Vulkan):
    pass


class OpenCLStreams(Streams, fault_case.OpenCL):
    pass
