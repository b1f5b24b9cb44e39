"""Reading a small hsaco and computing an occupancy, beside running the command for the same.

usage: read_speed.py HIPGAUGE HSACO
"""

import json
import subprocess
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import hipgauge


def main(command: str, hsaco: str) -> None:
    image = Path(hsaco).read_bytes()
    target = hipgauge.read(image)[0].target

    def by_command() -> int:
        arguments = [command, "occupancy", hsaco, "--block", "256", "--json"]
        answer = json.loads(subprocess.check_output(arguments))
        return int(answer["kernels"][0]["occupancy"]["wavesPerSimd"])

    def by_package(source: str | bytes) -> Callable[[], int]:
        return lambda: hipgauge.occupancy(target, hipgauge.read(source)[0], 256).waves_per_simd

    ways = {
        "command": by_command,
        "from a path": by_package(hsaco),
        "from bytes": by_package(image),
    }
    if len({way() for way in ways.values()}) != 1:
        sys.exit("The answers differ.")
    seconds = {
        name: min(timeit.repeat(way, number=50, repeat=9)) / 50 for name, way in ways.items()
    }
    for name, time in seconds.items():
        print(f"{name:12} {time * 1e6:8.1f} us  {seconds['command'] / time:6.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
