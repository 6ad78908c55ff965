"""Opens each loader on the command line by its path, fills once on each platform, and closes the loader.

QUEUE_FUNCTION names an extension function to create the queues, which is looked up without a platform.
"""
import _ctypes
import ctypes
import os
import sys
from ctypes import byref, c_int, c_size_t, c_uint, c_uint64, c_void_p

CL_DEVICE_TYPE_ALL = 0xFFFFFFFF
CL_PLATFORM_NAME = 0x902


def handle(function, *arguments):
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def fill_once(cl, platform):
    device, status, size = c_void_p(), c_int(), c_size_t(4)
    cl.clGetDeviceIDs(platform, c_uint64(CL_DEVICE_TYPE_ALL), 1, byref(device), None)
    context = handle(cl.clCreateContext, None, 1, byref(device), None, None, byref(status))
    create = cl.clCreateCommandQueue
    if name := os.environb.get(b"QUEUE_FUNCTION"):
        create = ctypes.CFUNCTYPE(c_void_p)(handle(cl.clGetExtensionFunctionAddress, name).value)
    queue = handle(create, context, device, c_uint64(), byref(status))
    # The fake driver needs no buffer. With no wait, the profiler reads the event after the loader is closed.
    return cl.clEnqueueFillBuffer(queue, None, byref(status), size, c_size_t(), size, 0, None, None)


for path in sys.argv[1:]:
    loader = ctypes.CDLL(path)
    platforms, count, name = (c_void_p * 16)(), c_uint(), ctypes.create_string_buffer(256)
    loader.clGetPlatformIDs(len(platforms), platforms, byref(count))
    for found in map(c_void_p, platforms[:count.value]):
        loader.clGetPlatformInfo(found, CL_PLATFORM_NAME, c_size_t(len(name)), name, None)
        print(name.value.decode(), fill_once(loader, found))
    _ctypes.dlclose(loader._handle)
