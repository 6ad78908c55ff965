"""CSV exports."""
import csv
import json

import harness
import killed
import traces


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file, strict=True)
    assert all(len(row) == len(header) for row in rows) and len(set(header)) == len(header)
    return [{key: cell for key, cell in zip(header, row) if cell} for row in rows]


def cells_of(record):
    cells = {}
    for key, value in record.items():
        if key in ("groups", "group_size", "global_size"):
            cells.update({f"{key}_{axis}": str(size) for axis, size in zip("xyz", value)})
        elif key == "labels":
            cells[key] = " > ".join(value)
        elif key != "type":
            text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
            cells[key] = "0x" + text if key == "code_hash" else text
    return cells


class Csv(harness.TestCase):
    def export(self, trace):
        self.path = self.scratch / "a.CSV"
        self.gpustamp("export", trace.write(self.scratch / "a.gpustamp"), "-o", self.path)
        return read_rows(self.path)

    def test_rows_equal_the_records(self):
        trace = traces.Trace().process(id=0xab, run=0xcd, rank="3").host("wait", 1, 2)
        trace.command("blur", 10**15 + 1, 501, variant="N=4", args="a=1, b=2", code_hash="1234e567", groups=(4, 5, 6),
                      group_size=(8, 2, 1), global_size=(32, 10, 6), frame=0, labels=["a", "b"], queued_ns=5,
                      counters={"n": 7, "ratio": 0.25}, local_memory_bytes=0, command_buffer=2**63 + 5, subpass=70)
        trace.command("copy", 2000, 100, kind="copy", bytes=4096).command("late", 3000, unmeasured="still pending")
        rows = self.export(trace.command("whole", 9000, 50, kind="batch", stands_in=True))
        process = {"program": "app", "host": "alpha", "rank": "3", "process": "0xab", "run": "0xcd"}
        self.assertEqual(rows, [cells_of(record) | process for record in harness.load_records(self.scratch / "a.gpustamp")
                                if record["type"] == "command"])
        self.assertTrue(self.path.read_bytes().startswith(b"\xef\xbb\xbfapi,kind,"))

    def test_names_stay_text(self):
        guarded = ["=1+1", "+1", "-DN=4", "@SUM(A1)", " =1", "＝1", "'quoted", "1234e567", "007", "1/2", ".5", "TRUE"]
        expected = {name: "'" + name for name in guarded} | {name: name for name in ['a,"b"', "模糊 🔥", "2d_blur", "a;b"]}
        expected |= {"\t=1": r"\x09=1", "a\r\n=1": r"a\x0d\x0a=1", "\x1b[0m": r"\x1b[0m", b"\xff": r"\xff",
                     "a;=1": "a;'=1", 'a;"=1"': 'a;\'"=1"'}
        trace = traces.Trace()
        for name in expected:
            trace.process(program=name, rank=None if name == "007" else name).command(name, 1, 1, variant=name, labels=[name])
        rows = self.export(trace)
        for key in ("name", "variant", "labels", "program"):
            self.assertEqual([row[key] for row in rows], list(expected.values()), key)
        self.assertEqual(rows[0]["rank"], "'=1+1")
        self.assertEqual(self.path.read_bytes().count(b"\n"), len(rows) + 1)

    def test_a_loss_is_a_row(self):
        self.assertEqual(self.export(traces.Trace().process(id=1).record("loss", count=40, reason="full")),
                         [{"kind": "loss", "pid": "100", "unmeasured": "full", "lost": "40", "program": "app",
                           "host": "alpha", "process": "0x1"}])

    def test_no_records(self):
        self.gpustamp("run", "-o", "none.csv", "true")
        self.assertEqual(read_rows(self.scratch / "none.csv"), [])

    def test_written_by_the_library_until_killed(self):
        rows = read_rows(killed.write(self.scratch / "killed.csv", 5000))
        self.assertEqual([row["name"] for row in rows], ["kernel"] * 5000)
