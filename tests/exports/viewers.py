"""Reads exported timelines back into one form, so that the same checks serve every format and reader."""
import codecs
import collections
import dataclasses
import decimal
import json
import os
import re
import subprocess

import harness

TRACE_PROCESSOR = os.environ.get("GPUSTAMP_TRACE_PROCESSOR")
HANDLE_FIELDS = {"command_buffer": "command_buffer", "render_pass": "render_pass", "framebuffer": "render_target"}


@dataclasses.dataclass(eq=False)
class Slice:
    name: str
    start: int
    end: int  # None while unfinished
    pid: int
    track: str = None  # None on a real thread
    tid: int = None
    depth: int = 0
    args: dict = dataclasses.field(default_factory=dict)  # strings, under the keys of JSON Lines


@dataclasses.dataclass
class View:
    slices: list = dataclasses.field(default_factory=list)
    flows: list = dataclasses.field(default_factory=list)  # pairs of slices
    processes: dict = dataclasses.field(default_factory=dict)  # pid to name
    counters: dict = dataclasses.field(default_factory=lambda: collections.defaultdict(list))  # (from when, value)

    def row(self, name):
        """By time. The name is what a track has in brackets, or None for a queue's commands."""
        def row_of(track):
            return (re.findall(r"\((passes|labels|frames|unmeasured)", track) or [None])[0]
        return sorted((each for each in self.slices if " queue " in (each.track or "") and row_of(each.track) == name),
                      key=lambda each: (each.start, each.depth))

    def spans(self, name):
        return [(each.name, each.start, each.end, each.depth) for each in self.row(name)]

    def named(self, name):
        return sorted((each for each in self.slices if each.name == name), key=lambda each: each.start)

    def levels(self, name):
        """Where a counter is not 0: (start, end, value)."""
        steps = self.counters[name]
        return [(start, end, value) for (start, value), (end, _) in zip(steps, steps[1:]) if value and end > start]


def flat_args(values):
    """JSON values as the strings of Perfetto's extra data."""
    flat = {}
    for key, value in values.items():
        if key == "counters":
            flat.update({f"counters.{name}": "null" if each is None else str(each) for name, each in value.items()})
        elif isinstance(value, list):
            flat[key] = (" > " if key == "labels" else "x").join(map(str, value))
        else:
            flat[key] = "" if value is True else str(value)
    return flat


def nest(edges):
    """Slices from (time, track, a slice or None for an end), as a viewer pairs them."""
    stacks = collections.defaultdict(list)
    for time, track, begun in sorted(edges, key=lambda edge: edge[0]):
        if begun:
            begun.depth = len(stacks[track])
            stacks[track].append(begun)
        else:
            stacks[track].pop().end = time
    return [begun for _, _, begun in edges if begun]


def read_chrome(path):
    text = path.read_text(encoding="utf-8")
    events = json.loads(text if text.endswith("]\n") else text + "]", parse_float=decimal.Decimal)
    view, edges, sources, latest, busy = View(), [], {}, {}, collections.defaultdict(list)
    tracks = {event["tid"]: event["args"]["name"] for event in events
              if event["ph"] == "M" and event["name"] == "thread_name"}
    for event in events:
        phase, tid, time = event["ph"], event["tid"], int(event.get("ts", 0) * 1000)
        if phase == "M" and event["name"] == "process_name":
            view.processes[event["pid"]] = event["args"]["name"]
        elif phase == "C":
            view.counters[event["name"]].append((time, float(*event["args"].values())))
        elif phase == "E":
            edges.append((time, tid, None))
        elif phase == "s":
            sources[event["id"]] = latest[tid, time]
        elif phase == "f":
            view.flows.append((sources.pop(event["id"]), latest[tid, time]))
        elif phase != "M":
            track = None if re.fullmatch(r"thread \d+", tracks[tid]) else tracks[tid]
            each = Slice(event["name"], time, None if phase == "B" else time + int(event.get("dur", 0) * 1000),
                         event["pid"], track, tid, args=flat_args(event.get("args", {})))
            if phase == "B":
                edges.append((time, tid, each))
            else:
                view.slices.append(each)
            if event.get("dur"):
                busy[tid].append((each.start, each.end))
            latest[tid, time] = each
            if event.get("flow_out"):
                sources[event["bind_id"]] = each
            if event.get("flow_in"):
                view.flows.append((sources.pop(event["bind_id"]), each))
    for spans in map(sorted, busy.values()):
        assert all(a[1] <= b[0] for a, b in zip(spans, spans[1:])), "slices overlap on one track"
    view.slices += nest(edges)
    return view


class Message(dict):
    """Field name to the list of its values."""

    def __missing__(self, key):
        return []

    def one(self, key, default=None):
        return self[key][0] if self[key] else default


def protoc(direction, data):
    run = subprocess.run(["protoc", f"{direction}=pf.Trace", "-I", harness.BUILD / "tests/data", "perfetto.proto"],
                         input=data, capture_output=True, check=True)
    assert not run.stderr, run.stderr
    return run.stdout


def decode(path):
    """The packets of a Perfetto trace."""
    stack = [Message()]
    for line in protoc("--decode", path.read_bytes()).decode().split("\n")[:-1]:
        key, _, value = line.strip().partition(" ")
        assert not key[0].isdigit(), f"a field that the schema lacks: {line}"
        if key == "}":
            stack.pop()
            continue
        if value == "{":
            value = Message()
        elif value[0] == '"':
            value = codecs.escape_decode(value[1:-1])[0].decode()
        elif not value.isupper():
            value = int(value) if value.lstrip("-").isdigit() else float(value)
        stack[-1].setdefault(key.rstrip(":"), []).append(value)
        if isinstance(value, Message):
            stack.append(value)
    return stack[0]["packet"]


def stage_args(stage):
    args = {"submit": str(stage.one("submission_id"))}
    for key, field in [("groups", "grid_size"), ("group_size", "workgroup_size")]:
        for size in stage.one("launch", Message())[field]:
            args[key] = "x".join(str(size.one(axis)) for axis in "xyz")
    args.update({key: hex(handle) for key, field in HANDLE_FIELDS.items() for handle in stage[f"{field}_handle"]})
    if words := stage["render_subpass_index_mask"]:
        args["subpass"] = str(sum(word << 64 * i for i, word in enumerate(words)).bit_length() - 1)
    return args | {extra.one("name"): extra.one("value", "") for extra in stage["extra_data"]}


class PerfettoReader:
    def __init__(self, packets):
        self.view, self.interned, self.tracks, self.counters = View(), {}, {}, {}
        self.edges, self.sources = [], {}
        clocks = {clock.one("clock_id"): clock.one("timestamp") for packet in packets
                  for snapshot in packet["clock_snapshot"] for clock in snapshot["clocks"]}
        self.boot_offset = clocks[6] - clocks[3]
        for packet in packets:
            for track in packet["track_descriptor"]:
                self.tracks[track.one("uuid")] = track
        for packet in packets:
            time = packet.one("timestamp", 0) - self.boot_offset
            for field in ("interned_data", "track_descriptor", "track_event", "gpu_render_stage_event",
                          "gpu_counter_event"):
                for message in packet[field]:
                    getattr(self, field)(message, time)
        self.view.slices += nest(self.edges)

    def interned_data(self, data, _):
        self.interned.update({(field, entry.one("iid")): entry for field, entries in data.items() for entry in entries})

    def track_descriptor(self, track, _):
        self.view.processes.update({process.one("pid"): process.one("name") for process in track["process"]})

    def track_event(self, event, time):
        uuid = event.one("track_uuid")
        if event.one("type") == "END":
            self.edges.append((time, uuid, None))
            return
        track = self.tracks[uuid]
        owner = track.one("thread") or self.tracks[track.one("parent_uuid")].one("process")
        args = {note.one("name"): str(note.one("string_value", note.one("uint_value", "")))
                for note in event["debug_annotations"]}
        each = Slice(event.one("name"), time, None, owner.one("pid"), track.one("name"), owner.one("tid"), args=args)
        self.edges.append((time, uuid, each))
        if event.one("type") == "INSTANT":
            self.edges.append((time, uuid, None))
        for link in event["gpu_correlation"]:
            self.sources[link.one("submitted_event_ids")] = each

    def gpu_render_stage_event(self, stage, time):
        def interned(table, field, key="name"):
            return self.interned[table, stage.one(field)].one(key)
        each = Slice(interned("event_names", "name_iid"), time, time + stage.one("duration"),
                     interned("graphics_contexts", "context", "pid"), interned("gpu_specifications", "hw_queue_iid"),
                     args=stage_args(stage))
        self.view.slices.append(each)
        if source := self.sources.pop(stage.one("event_id"), None):
            self.view.flows.append((source, each))

    def gpu_counter_event(self, event, time):
        for spec in event.one("counter_descriptor", Message())["specs"]:
            self.counters[spec.one("counter_id")] = spec.one("name")
        for reading in event["counters"]:
            steps = self.view.counters[self.counters[reading.one("counter_id")]]
            if steps:
                steps[-1] = (steps[-1][0], reading.one("int_value", reading.one("double_value")))
            steps.append((time, 0))


def read_perfetto(path):
    return PerfettoReader(decode(path)).view


def query(path, **statements):
    """For each name, the rows of `columns FROM ...`. They travel as hexadecimal JSON, since names hold tabs."""
    wrapped = []
    for name, statement in statements.items():
        columns, rest = statement.split(" FROM ", 1)
        wrapped.append(f"SELECT '{name} ' || hex(json_array({columns})) AS heading FROM {rest}")
    run = harness.execute([TRACE_PROCESSOR, path, *wrapped])
    assert run.returncode == 0, run.stderr
    rows = {name: [] for name in statements}
    for name, digits in re.findall(r"^(\w+) ([0-9A-F]+)$", run.stdout, re.MULTILINE):
        rows[name].append(json.loads(bytes.fromhex(digits)))
    return rows


def stage_args_of_processor(args):
    named = {"submit": args["submission_id"], "subpass": args.get("render_subpasses")}
    for key, field in [("groups", "grid_size"), ("group_size", "workgroup_size")]:
        named[key] = "x".join(filter(None, (args.get(f"launch.{field}.{axis}") for axis in "xyz")))
    for key, field in HANDLE_FIELDS.items():
        handle = args.pop(field)
        named[key] = handle if handle.startswith("0x") else int(handle) and hex(int(handle) % 2**64)
    return {key: value for key, value in named.items() if value} | args


def json_args_of_processor(pairs):
    args = {}
    for key, value in pairs.items():
        key, is_item = re.subn(r"\[\d+\]$", "", key)
        args[key] = args[key] + (" > " if key == "labels" else "x") + value if is_item and key in args else value
    return args


def read_with_processor(path):
    """Fails on any error or data loss that the trace processor counts."""
    rows = query(
        path,
        problems="name, value FROM stats WHERE severity IN ('error', 'data_loss') AND value > 0",
        slices="s.id, s.name, ts, dur, coalesce(h.upid, p.upid, extract_arg(s.arg_set_id, 'upid')), "
               "coalesce(t.name, h.name), h.tid, depth, s.arg_set_id FROM slice s JOIN track t ON t.id = s.track_id "
               "LEFT JOIN thread_track tt ON tt.id = t.id LEFT JOIN thread h USING (utid) "
               "LEFT JOIN process_track p ON p.id = t.id",
        args="arg_set_id, key, iif(value_type = 'bool', '', coalesce(string_value, int_value, real_value, "
             "iif(value_type = 'null', 'null', ''))) FROM args ORDER BY key",
        processes="upid, pid, name FROM process",
        flows="slice_out, slice_in FROM flow",
        counters="t.name, ts, value FROM counter c JOIN counter_track t ON t.id = c.track_id ORDER BY ts, c.id",
        offset="ts - clock_value FROM clock_snapshot WHERE clock_id = 3 LIMIT 1")
    assert not rows["problems"], rows["problems"]
    is_json = path.suffix == ".json"
    offset = rows["offset"][0][0] if rows["offset"] and not is_json else 0
    view, slices, arg_sets = View(), {}, collections.defaultdict(dict)
    pids = {upid: pid for upid, pid, _ in rows["processes"]}
    view.processes = {pid: name for _, pid, name in rows["processes"] if name}
    for arg_set, key, value in rows["args"]:
        arg_sets[arg_set][re.sub(r"^(debug|args)\.", "", key)] = str(value)
    for number, name, time, duration, upid, track, tid, depth, arg_set in rows["slices"]:
        args = dict(arg_sets[arg_set])
        args = stage_args_of_processor(args) if "submission_id" in args else json_args_of_processor(args)
        slices[number] = Slice(name, time - offset, None if duration < 0 else time - offset + duration, pids[upid],
                               None if re.fullmatch(r"thread \d+", track or "") else track, tid, depth, args)
    view.slices = list(slices.values())
    view.flows = [(slices[source], slices[target]) for source, target in rows["flows"]]
    for name, time, value in rows["counters"]:
        view.counters[name.rsplit(" ", 1)[0] if is_json else name].append((time - offset, value))
    return view
