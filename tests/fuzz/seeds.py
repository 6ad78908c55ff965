"""The first inputs of each harness, by its name."""
import re
import tempfile
from pathlib import Path

import harness
import traces
from oa import oa_recordings

TESTS = harness.BUILD / "tests"
CONFIG = TESTS / "fuzz/config"
# trace.c takes its job from this byte, modulo a number no larger than JOBS.
JOB_OFFSET, JOBS = 24, 16


def contents(folder, pattern):
    return [path.read_bytes() for path in sorted(folder.glob(pattern))]


def several_runs():
    made = traces.Trace()
    for run in range(6):
        made.process(pid=run, run=run + 1, rank=str(run), boot_id=f"boot {run // 4}")
        made.host("vkCreateComputePipelines", 1000, 2_000_000, "blur", code_hash="ab")
        for frame in range(6):
            start = 3_000_000 * (frame + 1)
            made.command("blur", start, 50_000 + run % 2 * 40_000 + run, frame=frame, groups=(frame + 1, 1, 1),
                         labels=["frame", "post"], code_hash="ab", counters={"compute_shader_invocations": 64})
            made.command("upload", start + 100_000, 9000, "copy", frame=frame, bytes=4096)
            made.sample(start, 3_000_000, {"cpu_ns": 1000}, {"busy": 0.5})
        made.end(30_000_000)
    with tempfile.TemporaryDirectory() as folder:
        return made.write(Path(folder, "runs.gpustamp")).read_bytes()


def trace():
    return [seed[:JOB_OFFSET] + bytes([job]) + seed[JOB_OFFSET + 1:]
            for seed in [*contents(TESTS / "data", "version-1*.gpustamp"), several_runs()] for job in range(JOBS)]


def settings():
    presets = contents(CONFIG, "presets/*")
    pairs = re.findall(rb"^(\w+): *(.*)", b"\n".join(presets), re.MULTILINE)
    forms = [b"GPUSTAMP_%s=%s\n", b'gpustamp_profiler.%s = "%s" # note\r\n', b"%s = %s\n"]
    return [*presets, *(b"".join(form % pair for pair in pairs) for form in forms),
            b"include: &a [blur*, 'a,b']\nexclude: [*a, c]\nframes: 10-20\nseconds: 1.5-\noutput: '%e-%p.jsonl'\n",
            b"GPUSTAMP_FRAMES=-7\nGPUSTAMP_KINDS=draw,copy\nGPUSTAMP_SECONDS=0.25-3\nPrintTimestampPacketContents=-1\n"]


def spirv():
    return contents(TESTS / "names", "*.spv")


def expression():
    return [b"100 * (1 - a / b)", b"${VRAM read size} * 1.5e9 / -duration_ns", b"((.5 + a) * (b - a)) / 2E-3"]


def metrics():
    return [*contents(CONFIG, "metrics.yaml"),
            b"devices:\n  'Test*': &d\n    peak: 2 * 1e9\n  Other: *d\nmetrics:\n  share: bytes / peak\n"]


def oa():
    def recording(device):
        lost = oa_recordings.record(oa_recordings.BUFFER_LOST)
        return oa_recordings.Recording(**device).start().run(3, 9000).add(lost).run(2, 9000).stop().bytes()

    tiger_lake, kaby_lake = recording(oa_recordings.TIGER_LAKE), recording(oa_recordings.KABY_LAKE)
    bare = b"".join(oa_recordings.gen6_report(9000 * i, [i * 100] * 29) for i in range(1, 4))
    layouts = {name: (CONFIG / f"oa/{name}.yaml").read_bytes() for name in ("gen6", "gen8", "gen12")}
    return [b"\0" + tiger_lake, b"\0" + kaby_lake, layouts["gen12"] + b"\0" + tiger_lake,
            layouts["gen8"] + b"\0" + kaby_lake, layouts["gen6"] + b"\0" + bare]


def fdinfo():
    return [b"pos:\t0\ndrm-driver:\ttest\ndrm-pdev:\t0000:03:00.0\ndrm-client-id:\t7\ndrm-engine-gfx:\t123 ns\n"
            b"drm-engine-capacity-gfx:\t2\ndrm-cycles-gfx:\t5\ndrm-total-cycles-gfx:\t9\ndrm-maxfreq-gfx:\t800 MHz\n"
            b"drm-curfreq-gfx:\t400000 KHz\ndrm-memory-vram:\t4 KiB\ndrm-resident-vram:\t1 MiB\ndrm-total-gtt:\t64\n"]
