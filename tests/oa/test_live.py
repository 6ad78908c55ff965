"""Streams that arrive through a pipe."""
import fcntl
import json
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios

import harness
from oa_recordings import SAMPLE, TIGER_LAKE, Recording, record


class Live(harness.TestCase):
    def start(self, *options, stdout):
        process = subprocess.Popen([harness.GPUSTAMP, "oa", "-", *options], stdin=subprocess.PIPE, stdout=stdout,
                                   cwd=self.scratch, env=harness.clean_environment() | {"TERM": "xterm", "NO_COLOR": "1"},
                                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def read_until(self, terminal, pattern):
        text = b""
        while not re.search(pattern, text):
            self.assertTrue(select.select([terminal], [], [], harness.TIMEOUT_S)[0], text)
            text += os.read(terminal, 65536)
        return text.decode()

    def test_a_terminal_gets_a_live_table_then_totals_on_ctrl_c(self):
        terminal, far_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, far_end)
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("4H", 12, 80, 0, 0))
        process = self.start("-o", "oa.jsonl", stdout=far_end)
        recording = Recording(**TIGER_LAKE).start().run(4, 19200, busy=0.25)
        os.write(process.stdin.fileno(), recording.bytes())
        self.read_until(terminal, rb"GPU busy +25\.0% +25\.0%")
        os.write(process.stdin.fileno(), b"".join(recording.run(4, 19200, busy=0.75).parts[-4:]))
        self.assertIn("\x1b[11A", self.read_until(terminal, rb"GPU busy +50\.0% +75\.0%"))
        process.send_signal(signal.SIGINT)
        totals = self.read_until(terminal, rb"shader barriers.*\n").rpartition("\x1b[J")[2]
        self.assertEqual(process.wait(harness.TIMEOUT_S), 0)
        self.assertIn("9 reports over 8.00 ms", totals)
        self.assertEqual([line["type"] for line in harness.load_records(self.scratch / "oa.jsonl")].count("sample"), 8)

    def test_memory_stays_flat_while_no_correlation_comes(self):
        process = self.start("--json", "-o", "oa.gpustamp", stdout=subprocess.PIPE)
        recording = Recording(**TIGER_LAKE).start()
        process.stdin.write(recording.bytes())
        model, now, peaks_kb = record(SAMPLE, recording.report_bytes()), recording.now, []
        for count in (50_000, 150_000):
            for _ in range(count):
                now += 19200
                process.stdin.write(model[:12] + struct.pack("<I", now % 2**32) + model[16:])
            with open(f"/proc/{process.pid}/status", encoding="ascii") as status:
                peaks_kb.append(int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]))
        result = json.loads(process.communicate(timeout=harness.TIMEOUT_S)[0])
        self.assertEqual((result["reports"], result["duration_ns"]), (200_001, 200 * 10**9))
        self.assertLess(peaks_kb[1] - peaks_kb[0], 8000)
