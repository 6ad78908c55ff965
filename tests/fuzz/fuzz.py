"""fuzz.py HARNESS [LIBFUZZER-OPTION | FILE]...: runs a harness from its seeds, in a GPUSTAMP_SANITIZE=fuzzer build.

Without options the run is short and seeded. -max_total_time=600 makes a longer and random one. An input that fails
is left in the current folder; name that file to run it alone.
"""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import harness
import seeds

SHORT_RUNS = {"trace": 6000, "oa": 5000, "metrics": 3000, "settings": 3000, "spirv": 20000}
# Far above what inputs of this size need, unless time or memory grows faster than they do. The largest
# allocation is the SPIR-V reader's table for the most ids that the specification allows, which stays untouched.
LIMITS = ["-max_len=16384", "-timeout=20", "-malloc_limit_mb=128"]


def main(name, *words):
    files = [Path(word).resolve() for word in words if not word.startswith("-")]
    options = [word for word in words if word.startswith("-")]
    if not words:
        options = ["-seed=1", f"-runs={SHORT_RUNS.get(name, 100000)}", "-verbosity=0"]
    with tempfile.TemporaryDirectory(prefix="gpustamp-fuzz-") as scratch:
        corpus = Path(scratch, "corpus")
        corpus.mkdir()
        for number, seed in enumerate(getattr(seeds, name)()):
            (corpus / f"seed-{number}").write_bytes(seed)
        command = [harness.program(f"fuzz-{name}"), *LIMITS, "-close_fd_mask=2", "-print_final_stats=1",
                   f"-artifact_prefix={Path.cwd()}/{name}-", *options, *(files or [corpus])]
        env = os.environ | {"UBSAN_OPTIONS": "print_stacktrace=1", "ASAN_OPTIONS": "handle_sigill=1"}
        return subprocess.run(command, cwd=scratch, env=env, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
