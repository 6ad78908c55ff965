"""Made-up traces with known contents, for what reads traces.

    trace = traces.Trace().process(pid=7).command("blur", start=1000, duration=500, labels=["post"])
    trace.write(self.scratch / "a.gpustamp")

Keywords are the fields of docs/trace-format.md. Texts may be str or bytes.
"""
import itertools
import struct
import subprocess

import harness

KINDS = ["other", "dispatch", "draw", "trace_rays", "copy", "fill", "map", "render_pass", "batch"]
FLAGS = {"groups": 1, "global_size": 2, "bytes": 4, "frame": 8, "subpass": 16, "local_memory_bytes": 32}
STANDS_IN = 128
WALL_OFFSET_NS = 1_700_000_000 * 10**9
_ids = itertools.count(1)


def as_bytes(text):
    return text if isinstance(text, bytes) else text.encode()


def counter_value(value):
    if isinstance(value, float):
        return b"\x28" + struct.pack("<d", value)
    return b"\x18" + struct.pack("<q", value) if value < 0 else b"\x08" + struct.pack("<Q", value)


def counter_fields(sums, means=None):
    marked = [(mark, key, value) for mark, counters in ((b"s", sums), (b"m", means or {})) for key, value in counters.items()]
    return {"counter_names": b"".join(mark + as_bytes(key) + b"\0" for mark, key, _ in marked),
            "counter_values": b"".join(counter_value(value) for _, _, value in marked)}


class Trace:
    def __init__(self):
        self.lines = []
        self._submits = itertools.count()

    def record(self, type_name, /, **fields):
        words = [f"{key}={value % 2**64 if isinstance(value, int) else as_bytes(value).hex()}"
                 for key, value in fields.items() if value is not None]
        self.lines.append(" ".join([type_name, *words]) + "\n")
        return self

    def process(self, device="Test GPU", api="vulkan", mode=None, **fields):
        """A process and, unless `device` is None, its device 0 with queue 0."""
        self.record("process", **{"pid": 100, "id": next(_ids), "wall_offset_ns": WALL_OFFSET_NS, "program": "app",
                                  "host": "alpha", **fields})
        if device:
            self.record("device", device=0, api=api, name=device, driver="test 1.0", mode=mode)
            self.record("queue", device=0, queue=0, api=api)
        return self

    def command(self, name, start, duration=0, kind="dispatch", labels=None, counters=None, stands_in=False, **fields):
        """By default each is a submission of its own, made as it starts."""
        flags = sum(bit for key, bit in FLAGS.items() if fields.get(key) is not None) + stands_in * STANDS_IN
        for key in ("groups", "group_size", "global_size"):
            fields.update(zip((f"{key}_{axis}" for axis in "xyz"), fields.pop(key, None) or ()))
        if labels:
            fields["labels"] = b"".join(as_bytes(label) + b"\0" for label in labels)
        if counters:
            fields |= counter_fields(counters)
        times = {} if "unmeasured" in fields else {"start_ns": start, "duration_ns": duration, "end_ns": start + duration}
        return self.record("command", **{"name": name, "kind": KINDS.index(kind), "flags": flags, "api": "vulkan",
                                         "call": "vkCmdDispatch", "tid": 100, "submit": next(self._submits),
                                         "submit_ns": start, **times, **fields})

    def host(self, call, start, duration, name=None, **fields):
        return self.record("host", **{"call": call, "name": name or call, "api": "vulkan", "tid": 100,
                                      "start_ns": start, "end_ns": start + duration, **fields})

    def sample(self, start, duration, sums=None, means=None, **fields):
        return self.record("sample", **{"source": "test", "start_ns": start, "end_ns": start + duration,
                                        **counter_fields(sums or {}, means), **fields})

    def end(self, time_ns=0):
        return self.record("end", time_ns=time_ns)

    def write(self, path):
        """In the format that the extension picks."""
        subprocess.run([harness.program("make-trace"), path], input="".join(self.lines).encode(), check=True)
        return path
