#!/usr/bin/env python3
"""Compares the command's figures for NVIDIA code with cuobjdump's, or with the driver's.

usage: nvidia_figures.py cuobjdump|driver HIPGAUGE FILE...

`cuobjdump` takes any binary, and also times both programs. `driver` takes cubins and fatbins,
and needs a GPU and the driver of CUDA 12.4 or later. The status is 1 if any figure differs.
"""

import ctypes
import json
import re
import subprocess
import sys
import time
from collections import Counter
from typing import Any

Kernel = dict[str, Any]


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def inspect(hipgauge: str, *arguments: str) -> list[Kernel]:
    kernels: list[Kernel] = json.loads(output_of([hipgauge, "inspect", "--json", *arguments]))[
        "kernels"
    ]
    return kernels


def best_seconds(command: list[str]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def cuobjdump_rows(path: str) -> Counter[tuple[Any, ...]]:
    """Each kernel's target, name, registers, stack and shared section."""
    rows: Counter[tuple[Any, ...]] = Counter()
    target = name = ""
    for line in output_of(["cuobjdump", "-res-usage", path]).splitlines():
        if line.startswith("arch = "):
            target = line.removeprefix("arch = ")
        elif line.startswith(" Function "):
            name = line.removeprefix(" Function ").removesuffix(":")
        elif "CONSTANT[0]" in line:  # Only kernels have a bank of parameters.
            figures = dict(re.findall(r"(\w+):(\w+)", line))
            stack = figures["STACK"]
            total = None if stack == "UNKNOWN" else int(stack) + int(figures["LOCAL"])
            rows[target, name, int(figures["REG"]), total, int(figures["SHARED"])] += 1
    return rows


def compare_with_cuobjdump(hipgauge: str, path: str) -> int:
    theirs = cuobjdump_rows(path)
    ours: Counter[tuple[Any, ...]] = Counter()
    for kernel in inspect(hipgauge, "--metadata", path):
        start = (kernel["target"], kernel["name"], kernel["numRegs"])
        shared = kernel["metadata"][".shared_section_size"]
        unbounded = kernel["dynamicStack"] and (*start, None, shared) in theirs
        row = (*start, None if unbounded else kernel["localSizeBytes"], shared)
        ours[row] += 1
    # cuobjdump does not look for the code that a program keeps among its data.
    missing = theirs - ours
    for theirs_alone in list(missing)[:10]:
        print("  only cuobjdump has", *theirs_alone)
    our_time = best_seconds([hipgauge, "inspect", path])
    their_time = best_seconds(["cuobjdump", "-res-usage", path])
    print(
        f"{path}: cuobjdump has {theirs.total():,} kernels, of which {missing.total()} differ, "
        f"and hipgauge {ours.total():,}; "
        f"{our_time:.2f} s against {their_time:.2f} s, {their_time / our_time:.1f} times as fast"
    )
    return missing.total()


class Driver:
    def __init__(self) -> None:
        self.cuda = ctypes.CDLL("libcuda.so.1")
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        major, minor = (self.number("cuDeviceGetAttribute", which, 0) for which in (75, 76))
        self.target = f"sm_{major}{minor}"
        self.modules: dict[str, ctypes.c_void_p] = {}

    def call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.cuda, function)(*arguments):
            raise RuntimeError(f"{function} gave error {status}")

    def number(self, function: str, *arguments: object) -> int:
        value = ctypes.c_int()
        self.call(function, ctypes.byref(value), *arguments)
        return value.value

    def figures(self, path: str, name: str) -> list[Any]:
        """The largest block, shared memory, stack, registers, and each parameter's place."""
        if path not in self.modules:
            self.modules[path] = ctypes.c_void_p()
            self.call("cuModuleLoad", ctypes.byref(self.modules[path]), path.encode())
        function = ctypes.c_void_p()
        self.call("cuModuleGetFunction", ctypes.byref(function), self.modules[path], name.encode())
        places: list[tuple[int, int]] = []
        offset, size = ctypes.c_size_t(), ctypes.c_size_t()
        while not self.cuda.cuFuncGetParamInfo(
            function, ctypes.c_size_t(len(places)), ctypes.byref(offset), ctypes.byref(size)
        ):
            places.append((offset.value, size.value))
        return [*(self.number("cuFuncGetAttribute", i, function) for i in (0, 1, 3, 4)), places]


def compare_with_driver(hipgauge: str, paths: list[str]) -> int:
    driver = Driver()
    kernels = inspect(hipgauge, "--arguments", "--target", driver.target, *paths)
    differing = 0
    for kernel in kernels:
        keys = ("maxThreadsPerBlock", "sharedSizeBytes", "localSizeBytes", "numRegs")
        places = [(argument["offset"], argument["size"]) for argument in kernel["arguments"]]
        ours = [*(kernel[key] for key in keys), places]
        try:
            theirs = driver.figures(kernel["file"], kernel["name"])
        except RuntimeError as error:
            theirs = [str(error)]
        differing += ours != theirs
        if ours != theirs and differing <= 10:
            print(f"  {ours}, but the driver has {theirs}: {kernel['file']}: {kernel['name']}")
    print(f"{len(kernels):,} kernels on {driver.target}, {differing} differ from the driver's")
    return differing


def main(arguments: list[str]) -> int:
    if len(arguments) < 3 or arguments[0] not in ("cuobjdump", "driver"):
        sys.exit(__doc__)
    oracle, hipgauge, *paths = arguments
    if oracle == "driver":
        return int(compare_with_driver(hipgauge, paths) > 0)
    return int(sum(compare_with_cuobjdump(hipgauge, path) for path in paths) > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
