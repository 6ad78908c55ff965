"""kill -9 at random moments.

No promise in milliseconds holds for a process that is not being run. So the program has one processor, and a thread
that notes its progress there every millisecond. Time counts in full while that thread gets its turns. A longer gap, in
which the profiler's threads were kept waiting too, counts as LONGEST_GAP_NS.
"""
import os
import random
import signal
import struct

import fault_case
from fault_case import account, side_by_side, wait_until

KILLS = 50  # in each API
PROMISE_NS = 100_000_000
LONGEST_GAP_NS = 4_000_000
TICK = struct.Struct("QQ")


def progress(log):
    """For each tick, the time that counts since the first, and how many commands had finished."""
    data, counted_ns, previous_ns = log.read_bytes(), 0, None
    ticks = []
    for time_ns, finished in TICK.iter_unpack(data[:len(data) - len(data) % TICK.size]):
        counted_ns += min(time_ns - (previous_ns or time_ns), LONGEST_GAP_NS)
        previous_ns = time_ns
        ticks.append((counted_ns, finished))
    return ticks or [(0, 0)]


class Kills(fault_case.FaultCase):
    def kill(self, seed):
        """Returns how many finished commands the kill cost."""
        moment_ns = random.Random(f"{self.API} {seed}").randrange(PROMISE_NS, 3 * PROMISE_NS)
        processors = sorted(os.sched_getaffinity(0))
        victim = self.start(f"open meet toil={seed}", prefix=["taskset", "-c", str(processors[seed % len(processors)])])
        log = victim.folder / "ticks"
        log.touch()
        victim.arrive().go()
        wait_until(lambda: progress(log)[-1][0] >= moment_ns or victim.process.poll() is not None)
        victim.process.kill()
        victim.finish(-signal.SIGKILL)
        ticks, found = progress(log), account(victim.trace)
        killed_ns, finished = ticks[-1]
        promised = max(count for time_ns, count in ticks if time_ns <= killed_ns - PROMISE_NS)
        self.assertGreater(promised, 0)
        self.assertGreaterEqual(found.recorded, promised, f"seed {seed}")
        self.assertEqual((found.lost, found.ended), (0, False))
        return finished - found.recorded

    def test_what_finished_100_ms_earlier_is_in_the_trace(self):
        unwritten = side_by_side(self.kill, range(1, KILLS + 1), 4)
        self.assertGreater(max(unwritten), 0, "no kill came while there was something to lose")


class VulkanKills(Kills, fault_case.Vulkan):
    pass


class OpenCLKills(Kills, fault_case.OpenCL):
    pass
