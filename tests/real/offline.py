"""Runs a command in a new network namespace that has only loopback. Needs Linux."""

import fcntl
import os
import socket
import struct
import sys

SIOCSIFFLAGS, IFF_UP = 0x8914, 1

if sys.argv[1] != "--inside":
    unshare = ["unshare", "--net"] + (["--map-root-user"] if os.geteuid() else [])
    os.execvp("unshare", [*unshare, sys.executable, __file__, "--inside", *sys.argv[1:]])
with socket.socket() as handle:
    fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
os.execvpe(sys.argv[2], sys.argv[2:], os.environ | {"TRW_LOOPBACK_ONLY": "1"})
