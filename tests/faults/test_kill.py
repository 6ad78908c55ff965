"""kill -9 at random moments.

No promise in milliseconds holds for a process that is not being run. So the program has one processor, and a thread
that notes its progress once in each millisecond in which it gets a turn there. On an idle machine a hundred such ticks
are 100 ms. On a loaded one they stretch as the profiler's own turns do.
"""
import array
import os
import random
import signal

import fault_case
from fault_case import account, side_by_side, wait_until

KILLS = 50  # in each API
PROMISED_TICKS = 100


class Kills(fault_case.FaultCase):
    def kill(self, seed):
        """Returns how many finished commands the kill cost."""
        ticks = array.array("I")
        moment = PROMISED_TICKS + 1 + random.Random(f"{self.API} {seed}").randrange(200)
        processors = sorted(os.sched_getaffinity(0))
        victim = self.start(f"open meet toil={seed}", prefix=["taskset", "-c", str(processors[seed % len(processors)])])
        log = victim.folder / "ticks"
        log.touch()
        victim.arrive().go()
        wait_until(lambda: log.stat().st_size >= moment * ticks.itemsize or victim.process.poll() is not None)
        victim.process.kill()
        victim.finish(-signal.SIGKILL)
        ticks.frombytes(log.read_bytes())
        promised, found = ticks[-1 - PROMISED_TICKS], account(victim.trace)
        self.assertGreater(promised, 0)
        self.assertGreaterEqual(found.recorded, promised, f"seed {seed}")
        self.assertEqual((found.lost, found.ended), (0, False))
        return ticks[-1] - found.recorded

    def test_what_finished_100_ms_earlier_is_in_the_trace(self):
        unwritten = side_by_side(self.kill, range(1, KILLS + 1), 4)
        self.assertGreater(max(unwritten), 0, "no kill came while there was something to lose")


class VulkanKills(Kills, fault_case.Vulkan):
    pass


class OpenCLKills(Kills, fault_case.OpenCL):
    pass
