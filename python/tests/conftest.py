import json
import os
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest


def setting(name):
    if not os.environ.get(name):
        pytest.skip(f"{name} is not set; ctest sets it")
    return os.environ[name]


def snake(value):
    """The command's JSON, spelled as the package spells it."""
    if isinstance(value, dict):
        return {snake(key): snake(item) for key, item in value.items()}
    if isinstance(value, list):
        return [snake(item) for item in value]
    if isinstance(value, str) and re.fullmatch("[a-z][a-zA-Z]*", value):
        return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), value)
    return value


@pytest.fixture(scope="session")
def command():
    def run(*arguments):
        line = [setting("HIPGAUGE_CLI"), *map(str, arguments), "--json"]
        return snake(json.loads(subprocess.check_output(line)))

    return run


@pytest.fixture(scope="session")
def rocrand():
    return setting("HIPGAUGE_ROCRAND")


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """kernels.hip for gfx942, and the compiler's log."""
    path = tmp_path_factory.mktemp("sample") / "kernels.hsaco"
    flags = "-x hip --offload-arch=gfx942 --cuda-device-only --no-gpu-bundle-output -O3 -nogpulib"
    flags += " -nogpuinc -Wno-such-warning -Rpass-analysis=kernel-resource-usage"
    source = Path(__file__).with_name("kernels.hip")
    line = [setting("HIPGAUGE_CLANG"), *flags.split(), source, "-o", path]
    log = subprocess.run(line, check=True, capture_output=True, text=True).stderr
    return SimpleNamespace(path=path, log=log)
