# SPDX-License-Identifier: GPL-2.0-or-later
"""Prints a recording made from the manual alone, as a later release or a stranger might write it:
with keys, parts, entries and records that this release does not know, and with awkward names.

    handwritten.py [VERSION]
"""
import struct
import subprocess
import sys
import zlib

import cbor2

WALL = 1767225600 * 10**9
HEAD = {
    "host": "host\x1b[2J", "boot": "b", "time": 10**9, "wall": WALL, "interval": 10**9,
    "unit": 10000, "rack": {"row": [1.5, None]},
    "parts": ["quantum", "driver", "counters", "settings"],
    "links": [{"name": 'a"\n\x1b[1m', "port": 1, "ports": 1, "guid": b"\xff"}],
}
BODIES = [
    [HEAD, {"names": {"names": ["out_of_buffer", b"odd\xff\"\x1b"]}},
     {"part": {"slot": 0, "status": "warm", "lanes": 4}}, [0, 0, 0, [0], 5],
     {"part": {"slot": 1, "status": "read", "timed": True, "values": [0], "lanes": []}},
     [1, 0, 0, [0, 0], 100, 1],
     {"part": {"slot": 2, "status": "read", "timed": True, "qps": [{"lqpn": 7, "path": "x"}],
               "counters": [{"id": 4, "lqpns": [7], "values": [0]}],
               "threads": [{"kind": "process", "pid": 9, "owner": "job", "nice": 1000}]}},
     {"part": {"slot": 3, "status": "asleep"}}],
    ["weather", {"rain": True}],
    [0, {"namespace": cbor2.CBORTag(99, [1])}, [0, 1, 1, 5], [99, "x"], 0, 0, 7, 1],
    None,
]

version = int(sys.argv[1]) if sys.argv[1:] else 1
marker = struct.pack("<II8sIQI", 0x184D2A52, 28, b"rdmastat", version, WALL, 0)
check = zlib.crc32(marker)
marker += struct.pack("<I", check)
records = b""
for body in BODIES:
    body = cbor2.dumps(body) if body else b""
    check = zlib.crc32(struct.pack("<I", len(body)) + body, check)
    records += (cbor2.dumps(-len(body)) if body else b"") + body + cbor2.dumps(check)
frame = subprocess.run(["zstd", "-c"], input=records, capture_output=True, check=True).stdout
sys.stdout.buffer.write(marker + frame)
