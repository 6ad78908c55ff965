"""A file that the library was writing when its process was killed."""
import subprocess

import harness


def write(path, commands):
    environment = harness.clean_environment() | {"GPUSTAMP_OUTPUT": str(path)}
    with subprocess.Popen([harness.program("fake-work"), "kernel", str(commands), "hold"], env=environment,
                          stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.kill()
    return path
