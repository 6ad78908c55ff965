"""The shared reader library, as a binding in another language would load it."""
import ctypes
from ctypes import c_bool, c_char_p, c_double, c_int, c_uint, c_uint32, c_uint64, c_void_p

import harness

FILE = "lib/libgpustamp-trace.so.1"
FOLLOW = 1
OK, WAITING, EMPTY, FOREIGN, NEWER, FAILED = range(6)


class Counter(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("value", c_double), ("integer", c_uint64), ("type", c_int), ("is_mean", c_bool),
                ("position", c_uint32 * 2)]


# The result, then the parameters. Programs that have been built rely on these.
FUNCTIONS = {
    "open": (c_void_p, c_char_p, c_uint),
    "open_fd": (c_void_p, c_int, c_uint),
    "close": (None, c_void_p),
    "next": (c_void_p, c_void_p),
    "process": (c_void_p, c_void_p),
    "stop_following": (None, c_void_p),
    "status": (c_int, c_void_p),
    "message": (c_char_p, c_void_p),
    "damaged_bytes": (c_uint64, c_void_p),
    "type": (c_int, c_void_p),
    "type_name": (c_char_p, c_void_p),
    "is_work": (c_bool, c_void_p),
    "has": (c_bool, c_void_p, c_char_p),
    "number": (c_uint64, c_void_p, c_char_p),
    "text": (c_char_p, c_void_p, c_char_p),
    "field": (c_char_p, c_void_p, c_uint),
    "next_label": (c_void_p, c_void_p, c_void_p),
    "next_counter": (c_bool, c_void_p, ctypes.POINTER(Counter)),
}


class Library:
    def __init__(self):
        library = ctypes.CDLL(harness.BUILD / FILE, use_errno=True)
        for name, (result, *parameters) in FUNCTIONS.items():
            function = getattr(library, f"gpustamp_trace_{name}")
            function.restype, function.argtypes = result, parameters
            setattr(self, name, function)

    def records(self, trace):
        return iter(lambda: self.next(trace), None)

    def fields(self, record):
        """Those that are present."""
        fields, index = {}, 0
        while name := self.field(record, index):
            index += 1
            if self.has(record, name):
                text = self.text(record, name)
                fields[name.decode()] = self.number(record, name) if text is None else text.decode(errors="replace")
        return fields

    def labels(self, record):
        label = None
        while label := self.next_label(record, label):
            yield ctypes.string_at(label)

    def counters(self, record):
        counter = Counter()
        while self.next_counter(record, counter):
            yield counter.name, counter.value, counter.integer, counter.type, counter.is_mean
