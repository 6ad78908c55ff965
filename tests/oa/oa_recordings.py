"""Made-up OA streams with known totals, in the file format of i915-perf-recorder."""
import random
import struct

SAMPLE, REPORT_LOST, BUFFER_LOST = 1, 2, 3
VERSION, DEVICE_INFO, TOPOLOGY, CORRELATION = range(65536, 65540)
TIGER_LAKE = {"device_id": 0x9A49, "hz": 19_200_000, "subslices": [0xFFFF] * 5 + [0x0FFF, None]}
KABY_LAKE = {"device_id": 0x5916, "hz": 12_000_000, "subslices": [0xFF, 0xFF, 0x7F, None]}
NAMES = ["gpu_clocks", *(f"A{i}" for i in range(36)), *(f"{bank}{i}" for bank in "BC" for i in range(8))]
BITS = {name: 40 if name[0] == "A" and int(name[1:]) < 32 else 32 for name in NAMES}
START_NS = 5_000 * 10**9


def record(kind, payload=b""):
    return struct.pack("<IHH", kind, 0, 8 + len(payload)) + payload


def topology(subslices):
    """One slice. A subslice is its mask of EUs, or None if it is fused off; such a one still lists EUs."""
    present = sum(1 << i for i, mask in enumerate(subslices) if mask is not None)
    masks = b"".join(struct.pack("<H", 0xFF if mask is None else mask) for mask in subslices)
    payload = struct.pack("<8H2B", 0, 1, len(subslices), 16, 1, 1, 2, 2, 1, present) + masks
    return record(TOPOLOGY, payload + bytes(-len(payload) % 8))


def gen6_report(ticks, counters):
    words = [1, ticks % 2**32, ticks >> 32, *counters[4::-1], *counters[12:4:-1], *counters[20:12:-1],
             *counters[28:20:-1]]
    return struct.pack("<32I", *(word % 2**32 for word in words))


class Recording:
    """Every counter starts just short of its wrap. `totals` and `ticks` are what the reports add up to."""

    def __init__(self, device_id, hz, subslices, seed=1, metric_set=b"RenderBasic", uuid=b"", oa_format=10, version=1,
                 first_tick=7 << 32, drift=1.0):
        self.random, self.hz, self.drift = random.Random(seed), hz, drift
        self.eus = sum(bin(mask).count("1") for mask in subslices if mask)
        self.first_tick = self.now = first_tick
        self.values = {name: 2**bits - self.random.randrange(1, 1000) for name, bits in BITS.items()}
        self.totals, self.ticks, self.reports, self.context = dict.fromkeys(NAMES, 0), 0, 0, 1
        info = struct.pack("<Q7I256s40sI", hz, device_id, 1, 300, 1300, 0, 0, oa_format, metric_set, uuid, 0)
        self.parts = [record(VERSION, struct.pack("<II", version, 0)), record(DEVICE_INFO, info), topology(subslices)]

    def host_ns(self):
        return START_NS + round((self.now - self.first_tick) * 1e9 / self.hz * self.drift)

    def correlate(self):
        return self.add(record(CORRELATION, struct.pack("<QQ", self.host_ns(), self.now % 2**36)))

    def add(self, part):
        self.parts.append(part)
        return self

    def advance(self, ticks, busy=None, counted=True):
        clocks = ticks * 60
        busy = int(clocks * (self.random.random() if busy is None else busy))
        rises = {name: self.random.randrange(busy * self.eus // 8 + 1 if bits == 40 else min(clocks, 2**30) + 1)
                 for name, bits in BITS.items()} | {"gpu_clocks": clocks, "A0": busy}
        self.now += ticks
        self.ticks += ticks * counted
        for name, rise in rises.items():
            self.values[name] += rise
            self.totals[name] += rise * counted
        return self

    def report_bytes(self):
        low = [self.values[name] % 2**32 for name in NAMES]
        high = bytes(self.values[f"A{i}"] >> 32 & 0xFF for i in range(32))
        timer_in_a_valid_context = 1 << 19 | 1 << 16
        return struct.pack("<40I32s16I", timer_in_a_valid_context, self.now % 2**32, self.context, *low[:37], high,
                           *low[37:])

    def report(self):
        self.reports += 1
        return self.add(record(SAMPLE, self.report_bytes()))

    def run(self, reports, ticks, busy=None):
        for _ in range(reports):
            self.advance(ticks, busy).report()
        return self

    def start(self):
        return self.correlate().advance(100, counted=False).report()

    def stop(self):
        return self.advance(100, counted=False).correlate()

    def bytes(self):
        return b"".join(self.parts)

    def write(self, path):
        path.write_bytes(self.bytes())
        return path
