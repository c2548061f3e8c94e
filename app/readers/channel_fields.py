"""The fields that choose among a file's channels. Free of NumPy, for the command line's help."""

_HOW = "by name, or by number from 1"

BEARING_CHANNELS = {
    "channel": f"The file's acceleration channel, {_HOW}. Needed when there are several.",
}
ORBIT_CHANNELS = {
    "x_channel": f"The file's x probe, {_HOW}. Default: the one named x, or the first of two.",
    "y_channel": f"The file's y probe, {_HOW}. Default: the one named y, or the second of two.",
    "keyphasor_channel": f"The file's once-a-turn pulse, {_HOW}, or none. Default: the channel "
    "named keyphasor.",
}
