"""sanitizers.py COMMAND...: runs a test of a GPUSTAMP_SANITIZE build, and fails it on any sanitizer's report.

Reports go to files, so that those of a process whose status and stderr nobody looks at count too.
"""
import functools
import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parent
_BUILD = json.loads((TESTS / "sanitizers/build.json").read_text())
# "address", "thread", or empty in a plain build.
KIND = _BUILD["kind"]
RUNTIME = _BUILD["runtime"]
REPORTS_VARIABLE = "SANITIZER_REPORTS"
FRAME = re.compile(r"0x\w+ +\((?:(.+?)\+(0x\w+)|<unknown module>)\)(?: \(BuildId: \w+\))?")


def more_options(text):
    name = {"address": "ASAN_OPTIONS", "thread": "TSAN_OPTIONS"}.get(KIND)
    return {name: f"{os.environ.get(name, '')}:{text}"} if name else {}


# Variables for a program that crashes on purpose, and for one whose memory is measured.
CRASHES = more_options("handle_segv=0:handle_sigbus=0:handle_sigfpe=0")
REUSES_MEMORY = more_options("quarantine_size_mb=0:thread_local_quarantine_size_kb=0:detect_stack_use_after_return=0")


def skip(reason, kind=None):
    """A decorator for a test that cannot run under this sanitizer, or by default under any."""
    return unittest.skipIf(KIND and kind in (None, KIND), f"under the {KIND} sanitizer, {reason}")


def preload(*libraries, foreign=True):
    """Variables that preload the libraries and, ahead of them, the runtime of a sanitized build.

    A `foreign` program, one that this build did not make, needs that to load ours. Its leaks are its own affair.
    """
    words = [str(library) for library in (RUNTIME, *libraries) if library]
    return ({"LD_PRELOAD": " ".join(words)} if words else {}) | (
        {"LSAN_OPTIONS": "detect_leaks=0"} if foreign and KIND else {})


def options(reports):
    common = f"log_path={reports}/report:log_exe_name=1:print_cmdline=1:allocator_may_return_null=1"
    # A leak leaves the status alone and names no function, since most are the drivers' and symbols are slow.
    # Clang 14 may guess wrongly where a library's thread-local storage lies, and crash in the leak check.
    return {"ASAN_OPTIONS": f"{common}:detect_stack_use_after_return=1:exitcode=0:abort_on_error=1:symbolize=0"
                            ":intercept_tls_get_addr=0",
            "UBSAN_OPTIONS": "print_stacktrace=1",
            "LSAN_OPTIONS": "detect_leaks=1",
            # The drivers are not instrumented, so only half of their synchronization is seen.
            "TSAN_OPTIONS": f"{common}:suppressions={TESTS}/sanitizers/threads.txt:ignore_noninstrumented_modules=1"
                            ":atexit_sleep_ms=0:die_after_fork=0"}


@functools.cache
def our_modules():
    """By name, since tests copy and install the tree."""
    return {path.name for files in ("bin/*", "lib/*", "tests/bin/*", "tests/layers/*/*") for path in TESTS.parent.glob(files)}


def is_our_leak(leak):
    """Whether the project's code asked for the memory, itself or through the C library.

    LeakSanitizer's own suppressions match any frame, so they would hide what we allocate in a driver's callback.
    """
    modules = (Path(module) for module, _ in FRAME.findall(leak))
    caller = next((module for module in modules if not module.name.startswith(("libclang_rt.", "libc.so"))), None)
    return caller and caller.name in our_modules()


def with_symbols(text):
    def describe(frame):
        if not frame[1]:
            return frame[0]
        lines = subprocess.run(["llvm-symbolizer", "--pretty-print", f"--obj={frame[1]}", frame[2]], text=True,
                               capture_output=True, check=False).stdout
        return f"{' '.join(lines.split())} ({Path(frame[1]).name})"
    return FRAME.sub(describe, text, count=40)


def findings(report):
    """What a report says, less the leaks of drivers and loaders."""
    text = report.read_text(errors="replace")
    if re.search("runtime error|(Address|Thread|UndefinedBehavior)Sanitizer(?!: \\d+ byte)|fatal error", text):
        return text
    # A forked child lacks the other threads, and so whatever only they point at.
    if "was not suspended" in text:
        return ""
    return "\n\n".join(filter(is_our_leak, re.findall(r"^\w+ leak of .*(?:\n.+)*", text, re.MULTILINE)))


def watch(command, env=None):
    """The command's status, or 1 after printing the reports of its processes."""
    with tempfile.TemporaryDirectory(prefix="gpustamp-reports-") as folder:
        os.chmod(folder, 0o1777)  # Some tests change their user.
        variables = os.environ | options(folder) | {REPORTS_VARIABLE: folder} | (env or {})
        status = subprocess.run(command, env=variables, check=False).returncode
        reports = [(report.name, text) for report in sorted(Path(folder).iterdir()) if (text := findings(report))]
        for name, text in reports[:3]:
            print(f"{name}:\n{with_symbols(text[:20000])}", file=sys.stderr)
        if reports:
            print(f"Processes with a sanitizer's report: {len(reports)}", file=sys.stderr)
        return 1 if reports else status


def watch_this_script():
    """Starts the script again under watch, unless it is there already. It may then load our libraries itself."""
    if not KIND:
        return
    if REPORTS_VARIABLE not in os.environ:
        sys.exit(watch([sys.executable, *sys.argv], preload() if KIND == "address" else None))
    os.environ.pop("LD_PRELOAD", None)
    os.environ.update(options(os.environ[REPORTS_VARIABLE]))


if __name__ == "__main__":
    sys.exit(watch(sys.argv[1:]))
