"""Reads traces with nothing but docs/trace-format.md: its tables name the fields, and its prose is followed here."""
import ctypes
import re
import struct

import harness
import traces

DATA = harness.BUILD / "tests/data"
KEPT = ["version-1", "version-1-counters"]
JSON_PART, NATIVE_PART = (DATA / "trace-format.md").read_text().split("\n## Native")


def quoted(text):
    return re.findall(r"`(\w+)`", text)


TYPES = {int(tag): (name, quoted(numbers), quoted(texts)) for tag, name, numbers, texts
         in re.findall(r"^\| (\d+) \| ([a-z]+) \| (`.*?) \|(.*)\|$", NATIVE_PART, re.MULTILINE)}
KINDS = quoted(re.search(r"`kind` counts from 0:(.*?)\.", NATIVE_PART, re.DOTALL)[1])
FLAGGED = [["groups"], ["global_size"], ["bytes"], ["frame"], ["subpass"],
           ["local_memory_bytes", "private_memory_bytes", "max_group_size", "preferred_group_multiple"]]
HEXADECIMAL = {"id", "run", "handle", "command_buffer", "render_pass", "framebuffer"}
ABSENT_WHEN_0 = HEXADECIMAL | {"queued_ns", "submitted_ns", "complete_ns", "counter_runs", "counter_passes",
                               "boot_offset_ns", "shift_ns", "submit_call_ns"}


def checksum(data):
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.restype = ctypes.c_uint64
    return xxh3(data, ctypes.c_size_t(len(data))) or 1


def payloads(data):
    while data:
        magic, version, length, payload_hash, header_hash = struct.unpack_from("<8sIIQQ", data)
        payload = data[32:32 + length]
        assert (magic, version, payload_hash, header_hash) == (b"\x89GPUSTMP", 1, checksum(payload), checksum(data[:24]))
        yield payload
        data = data[32 + length:]


def varint(stream, first=None):
    byte = next(stream) if first is None else first
    return byte if byte < 0x80 else byte - 0x80 + (varint(stream) << 7)


def chosen(fields, mask):
    assert not mask >> len(fields), "a field that the document lacks"
    return [field for bit, field in enumerate(fields) if mask >> bit & 1]


def stored_records(payload):
    stream, texts = iter(payload), [None]
    previous = {tag: dict.fromkeys(numbers, 0) | dict.fromkeys(names) for tag, (_, numbers, names) in TYPES.items()}
    for first in stream:
        tag = varint(stream, first)
        if not tag:
            texts.append(bytes(next(stream) for _ in range(varint(stream))))
            continue
        (name, number_fields, text_fields), record = TYPES[tag], previous[tag]
        number_mask, text_mask = varint(stream), varint(stream)
        for field in chosen(number_fields, number_mask):
            value = varint(stream)
            record[field] = (record[field] + ((value >> 1) ^ -(value & 1))) % 2**64
        for field in chosen(text_fields, text_mask):
            record[field] = texts[varint(stream)]
        yield record | {"type": name}


def counters(names, values):
    for name in names.split(b"\0")[:-1]:
        kind, length = divmod(values[0], 16)
        yield name[1:].decode(), struct.unpack("<" + "Qqd"[kind], values[1:1 + length].ljust(8, b"\0"))[0]
        values = values[1 + length:]


def unpack_command(record):
    flags = record.pop("flags")
    record["kind"] = KINDS[record["kind"]]
    record["end_ns"] = (record["end_ns"] + record["start_ns"] + record["duration_ns"]) % 2**64
    record["stands_in"] = bool(flags & 128) or None
    for key in ("groups", "group_size", "global_size"):
        record[key] = [record.pop(f"{key}_{axis}") for axis in "xyz"]
    if record["labels"]:
        record["labels"] = record["labels"].decode(errors="replace").split("\0")[:-1]
    absent = [key for bit, keys in enumerate(FLAGGED) if not flags >> bit & 1 for key in keys]
    absent += ["group_size"] if not any(record["group_size"]) else []
    absent += ["start_ns", "end_ns", "duration_ns", "queued_ns", "submitted_ns", "complete_ns"] if record["unmeasured"] else []
    record.update(dict.fromkeys(absent))


def exported_value(key, value):
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if key.endswith("_offset_ns"):
        return value - (value >> 63 << 64)
    return hex(value) if key in HEXADECIMAL else value


def decode(path):
    """The records as JSON Lines has them, but for `bytes_per_second`, which is not stored."""
    seen = set()
    for payload in payloads(path.read_bytes()):
        for record in stored_records(payload):
            if record["type"] == "process":
                pid = record["pid"]
                if record["id"] in seen:
                    continue
                seen.add(record["id"])
            if record["type"] == "command":
                unpack_command(record)
            names, values = record.pop("counter_names", None), record.pop("counter_values", None)
            record |= {"pid": pid, "counters": dict(counters(names, values)) if names else None}
            yield {key: exported_value(key, value) for key, value in record.items()
                   if value is not None and (value or key not in ABSENT_WHEN_0)}


def exported(path):
    return [{key: value for key, value in record.items() if key != "bytes_per_second"}
            for record in harness.load_records(path)]


class Document(harness.TestCase):
    def test_it_is_enough_to_read_the_kept_traces(self):
        for name in KEPT:
            self.assertEqual(list(decode(DATA / f"{name}.gpustamp")), exported(DATA / f"{name}.jsonl"))

    def test_it_is_enough_to_read_what_is_written_today(self):
        made = traces.Trace()
        for name, numbers, texts in sorted(TYPES.values(), key=lambda entry: entry[0] != "process"):
            fields = {key: 1000 + i for i, key in enumerate(numbers)} | {key: f"{key}\0" for key in texts}
            if name in ("command", "sample"):
                fields |= traces.counter_fields({"sum": -3}, {"mean": 0.5})
            made.record(name, **fields | ({"kind": 4, "flags": 63, "unmeasured": None} if name == "command" else {}))
        for i in range(20_000):
            made.command(f"kernel {i % 700}", 10**9 + i * 7919 % 10**6, i % 1000)
        trace = made.write(self.scratch / "new.gpustamp")
        self.assertGreater(len(list(payloads(trace.read_bytes()))), 1)
        for decoded, expected in zip(decode(trace), exported(made.write(self.scratch / "new.jsonl")), strict=True):
            self.assertEqual(decoded, expected)

    def test_it_lists_the_fields_of_the_code_in_their_order(self):
        header = re.sub(r"/\*.*?\*/|\\\n", "", (DATA / "record.h").read_text(), flags=re.DOTALL)

        def fields(macro):
            return re.findall(r"X\((\w+)", re.search(rf"#define GS_{macro}\(X\)(.*)", header)[1])
        self.assertEqual(TYPES, {tag: (name.lower(), fields(f"{name}_NUMBERS"), fields(f"{name}_TEXTS"))
                                 for tag, name in enumerate(fields("RECORD_TYPES"), 1)})

    def test_the_kept_traces_use_every_field_and_it_names_every_key(self):
        used = {(record["type"], key) for name in KEPT for payload in payloads((DATA / f"{name}.gpustamp").read_bytes())
                for record in stored_records(payload) for key, value in record.items() if value}
        self.assertEqual({(name, key) for name, numbers, texts in TYPES.values() for key in numbers + texts} - used, set())
        keys = {key for name in KEPT for record in harness.load_records(DATA / f"{name}.jsonl") for key in record}
        self.assertEqual(keys - set(quoted(JSON_PART)), set())
