"""Writes host/cli/start-up.ld from an unstripped release binary. `make start-up-order` runs it."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HEAD = """/* Written by `make start-up-order`. It lays the functions that start-up and a first tools/list run
   side by side. Scattered, each maps 64 KiB or more, which was most of the idle memory. A name that
   no longer matches costs only that. */
SECTIONS { .text.start-up : {
"""
TAIL = "} } INSERT BEFORE .text;\n"
CONFIG = "# Read at start-up\ntask_root: docs\ntool_resolution_mode: all\n"


def functions_run(binary: Path, scratch: Path, arguments: list[str]) -> set[str]:
    """With arguments in an empty project, and otherwise in one with a config."""
    (scratch / "project/.trw").mkdir(parents=True)
    if not arguments:
        (scratch / "project/.trw/config.yaml").write_text(CONFIG)
    profile = scratch / "profile"
    callgrind = ["valgrind", "-q", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]
    command = [*callgrind, f"--callgrind-out-file={profile}", str(binary), *arguments]
    client = {"name": "order", "version": "1"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list", "params": {}},
        {"id": 3, "method": "ping"},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)
    # The pause lets the poll of the config come round.
    feed = ["sh", "-c", 'printf %s "$0"; sleep 5', lines]
    with subprocess.Popen(feed, stdout=subprocess.PIPE) as feeder:
        subprocess.run(
            ["env", f"HOME={scratch}", *command],
            cwd=scratch / "project",
            stdin=feeder.stdout,
            stdout=subprocess.PIPE,
            check=True,
        )
    return set(re.findall(r"^fn=([\w$.]+)", profile.read_text(), re.MULTILINE))


def pattern(symbol: str) -> str:
    """Without the hashes, which change with every build."""
    symbol = re.sub(r"17h[0-9a-f]{16}E.*", "17h", symbol)
    return re.sub(r"Cs[0-9A-Za-z]{1,11}_(?=\d)", "Cs*_", symbol)[:160]


if __name__ == "__main__":
    binary, symbols = Path(sys.argv[1]).resolve(), set[str]()
    for arguments in [], ["--tool-resolution-mode=all"]:
        with tempfile.TemporaryDirectory() as folder:
            symbols |= functions_run(binary, Path(folder), arguments)
    # Functions with the same code are merged, and the section has the name of any one of them.
    listed = subprocess.check_output(["nm", "--defined-only", binary], text=True).splitlines()
    addresses = {name: address for address, _, name in map(str.split, listed)}
    run = {addresses[symbol] for symbol in symbols & addresses.keys()}
    patterns = sorted({pattern(name) for name, address in addresses.items() if address in run})
    body = "".join(f"*(.text.{each}* .text.unlikely.{each}*)\n" for each in patterns)
    Path(sys.argv[2]).write_text(HEAD + body + TAIL)
