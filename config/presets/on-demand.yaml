# Start and stop from another terminal, in the folder that the run began in:
#   touch gpustamp.on
#   rm gpustamp.on
control_file: gpustamp.on
