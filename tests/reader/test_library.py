"""The functions of <gpustamp/trace.h>."""
import ctypes
import errno
import os

import harness
import library
import traces

DATA = harness.BUILD / "tests/data"


def as_fields(exported):
    """A JSON Lines record under the native format's names."""
    fields = {}
    for key, value in exported.items():
        if key in ("groups", "group_size", "global_size"):
            fields.update(zip((f"{key}_{axis}" for axis in "xyz"), value))
        elif key in ("id", "handle", "command_buffer", "render_pass", "framebuffer"):
            fields[key] = int(value, 16)
        elif key not in ("type", "pid", "labels", "stands_in", "bytes_per_second"):
            fields[key] = value
    return fields


class Case(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.api = library.Library()

    def keep(self, trace):
        self.assertTrue(trace)
        self.addCleanup(self.api.close, trace)
        return trace

    def open(self, path, flags=0):
        return self.keep(self.api.open(bytes(path), flags))

    def commands(self, trace):
        return (record for record in self.api.records(trace) if self.api.type_name(record) == b"command")

    def names(self, trace):
        return [self.api.text(record, b"name").decode() for record in self.commands(trace)]

    def made(self, trace):
        return trace.write(self.scratch / "made.gpustamp")

    def chunk(self, name):
        return self.made(traces.Trace().process().command(name, 10, 5)).read_bytes()


class Fields(Case):
    def test_every_field_agrees_with_the_export(self):
        api, trace = self.api, self.open(DATA / "version-1.gpustamp")
        expected = harness.load_records(DATA / "version-1.jsonl")
        types = ["command", "host", "process", "device", "queue", "object", "loss", "end"]
        self.assertIsNone(api.process(trace))
        seen = set()
        for record in api.records(trace):
            fields = api.fields(record)
            if api.type(record) == types.index("process") and fields["id"] in seen:
                continue
            seen.add(fields.get("id"))
            exported = expected.pop(0)
            self.assertEqual((api.type_name(record).decode(), types[api.type(record)]), (exported["type"],) * 2)
            self.assertEqual(api.number(api.process(trace), b"pid"), exported["pid"])
            self.assertEqual([label.decode(errors="replace") for label in api.labels(record)], exported.get("labels", []))
            if exported["type"] == "command":
                self.assertEqual({key: value for key, value in fields.items() if key not in ("flags", "labels")},
                                 as_fields(exported))
            else:
                self.assertLessEqual(as_fields(exported).items(), fields.items())
        self.assertEqual((expected, api.status(trace), api.damaged_bytes(trace)), ([], library.OK, 0))
        self.assertIsNone(api.process(trace))
        self.assertIsNone(api.next(trace))

    def test_absent_is_not_zero(self):
        made = traces.Trace().process().command("a", 0, 0, frame=0).command("b", 5, unmeasured="lost", start_ns=7)
        api = self.api
        found = [[(api.has(record, field), api.number(record, field)) for field in (b"frame", b"start_ns", b"later", b"")]
                 for record in self.commands(self.open(self.made(made)))]
        self.assertEqual(found, [[(True, 0), (True, 0), (False, 0), (False, 0)], [(False, 0)] * 4])

    def test_containers_are_not_work_unless_they_stand_in(self):
        made = (traces.Trace().process(device=None).command("a", 1).command("b", 1, kind="batch")
                .command("c", 1, kind="render_pass", stands_in=True).host("wait", 1, 1))
        self.assertEqual([self.api.is_work(record) for record in self.api.records(self.open(self.made(made)))],
                         [False, True, False, True, False])

    def test_labels_and_counters(self):
        made = traces.Trace().process().command("a", 1, labels=["outer", "", b"\xff"],
                                                counters={"big": 2**64 - 1, "below": -3, "rate": 0.5})
        made.command("b", 1, counter_names=b"mbusy\0scut\0", counter_values=b"\x01\x07\x08\x01")
        made.record("command", labels=b"no end")
        found = [(list(self.api.labels(record)), list(self.api.counters(record)))
                 for record in self.api.records(self.open(self.made(made)))]
        self.assertEqual(found, [([], [])] * 3 + [
            ([b"outer", b"", b"\xff"],
             [(b"big", 2.0**64, 2**64 - 1, 0, False), (b"below", -3.0, 2**64 - 3, 1, False), (b"rate", 0.5, 0, 2, False)]),
            ([], [(b"busy", 7.0, 7, 0, True)]), ([b"no end"], [])])


class Statuses(Case):
    def test_opening_sets_errno(self):
        for attempt, error in [(lambda: self.api.open(bytes(self.scratch / "missing"), 0), errno.ENOENT),
                               (lambda: self.api.open(bytes(DATA / "version-1.gpustamp"), 2), errno.EINVAL),
                               (lambda: self.api.open_fd(-1, 0), errno.EBADF)]:
            self.assertEqual((attempt(), ctypes.get_errno()), (None, error))
        self.api.close(None)

    def test_each_kind_of_bad_file(self):
        (self.scratch / "empty").touch()
        for path, status, message in [(self.scratch / "empty", library.EMPTY, b"empty"),
                                      (DATA / "version-1.jsonl", library.FOREIGN, b"not a gpustamp trace"),
                                      (DATA / "version-2.gpustamp", library.NEWER, b"newer"),
                                      (self.scratch, library.FAILED, os.strerror(errno.EISDIR).encode())]:
            trace = self.open(path)
            for _ in range(2):
                self.assertEqual((self.names(trace), self.api.status(trace)), ([], status))
            self.assertIn(message, self.api.message(trace))

    def test_only_its_own_descriptor_is_closed(self):
        with open(DATA / "version-1.gpustamp", "rb") as file:
            before = os.listdir("/proc/self/fd")
            self.api.close(self.api.open(bytes(DATA / "version-1.gpustamp"), 0))
            self.api.close(self.api.open_fd(file.fileno(), 0))
            self.assertEqual(os.listdir("/proc/self/fd"), before)


class Following(Case):
    def setUp(self):
        super().setUp()
        self.file = self.enterContext(open(self.scratch / "growing", "wb", buffering=0))
        self.trace = self.open(self.scratch / "growing", library.FOLLOW)

    def expect(self, names, status, damaged_bytes=0):
        self.assertEqual((self.names(self.trace), self.api.status(self.trace), self.api.damaged_bytes(self.trace)),
                         (names, status, damaged_bytes))

    def test_a_chunk_comes_with_its_last_byte(self):
        for name in "abc":
            for byte in self.chunk(name):
                self.expect([], library.WAITING)
                self.file.write(bytes([byte]))
            self.expect([name], library.WAITING)
        self.api.stop_following(self.trace)
        self.expect([], library.OK)

    def test_a_partial_chunk_is_damage_once_the_writer_is_done(self):
        self.file.write(self.chunk("a") + self.chunk("b")[:50])
        self.expect(["a"], library.WAITING)
        self.api.stop_following(self.trace)
        self.expect([], library.OK, 50)

    def test_others_go_on_after_a_writer_died_in_a_chunk(self):
        self.file.write(self.chunk("a")[:50])
        self.expect([], library.WAITING)
        self.file.write(self.chunk("b"))
        self.expect(["b"], library.WAITING, 50)

    def test_a_file_that_stays_empty(self):
        self.expect([], library.WAITING)
        self.api.stop_following(self.trace)
        self.expect([], library.EMPTY)

    def test_a_pipe_that_does_not_block(self):
        source, sink = os.pipe2(os.O_NONBLOCK)
        self.addCleanup(os.close, source)
        self.trace, chunk = self.keep(self.api.open_fd(source, 0)), self.chunk("a")
        os.write(sink, chunk[:40])
        self.expect([], library.WAITING)
        os.write(sink, chunk[40:])
        self.expect(["a"], library.WAITING)
        os.close(sink)
        self.expect([], library.OK)
