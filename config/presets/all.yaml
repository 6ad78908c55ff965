# Every setting at its default. Copy this to ~/.config/gpustamp/config.yaml and change what you need;
# `gpustamp run --help` describes each, and `gpustamp settings` shows the result.

# The trace. Its extension picks the format; %p is the pid, %e the program, %h the host, %r the MPI rank.
output: "%e-%p.gpustamp"
summary: true

# What is measured. Quote a pattern that starts with *.
granularity: command # or pass, or submit
include: [] # for example [blur_*, "*matmul*"]
exclude: []
kinds: all # for example [dispatch, copy]
isolate: false
args: false
counters: [] # for example [statistics], [auto] or ["VRAM*"]
counter_pass: # for example 0
sample: 0 # for example 100, in hertz
buffer_limit: 1000000

# When it is measured.
frames: # for example 10-20
submits: # for example 1000-
seconds: # for example 2-4.5
control_file: # record only while this file exists
frame_on: [] # labels or kernels that start a frame, in a program that never presents

# Lines on stdout, or in print_file.
print_timestamp_packet_contents: false
print_dispatch_parameters: false
print_lws_sizes: false
print_device_and_engine_id_on_submission: false
print_program_binary_processing_time: false
print_file:

# The real OpenCL drivers' .icd files, if they are not in the system's vendors folder.
opencl_vendors:
