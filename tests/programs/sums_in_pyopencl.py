"""Array sums, in a kernel that PyOpenCL writes. Prints the duration of each on stderr."""
import sys

import numpy
import pyopencl
import pyopencl.array

context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
queue = pyopencl.CommandQueue(context, properties=pyopencl.command_queue_properties.PROFILING_ENABLE)
total = numbers = pyopencl.array.to_device(queue, numpy.arange(1000, dtype=numpy.int32))
for _ in range(5):
    total = total + numbers
    event = total.events[-1]
    event.wait()
    print("duration", event.profile.end - event.profile.start, file=sys.stderr)
print(total.get().sum())
