import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import hipgauge


@pytest.fixture
def example(monkeypatch, tmp_path):
    pytest.importorskip("triton")
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "examples")
    return __import__("prune_space")


def config(tile_m, tile_n, tile_k, **options):
    tiles = {"tile_m": tile_m, "tile_n": tile_n, "tile_k": tile_k}
    return __import__("triton").Config(tiles, **options)


def test_a_compiled_kernel_brings_its_launch(example, tmp_path):
    compiled = example.build(config(64, 64, 64, num_warps=4, num_stages=2))
    kernel = hipgauge.from_triton(compiled)
    assert kernel.attributes.dynamic_shared_bytes == compiled.metadata.shared > 0
    assert kernel.attributes.required_block == (4 * 64, 1, 1)
    assert f"; TotalNumVgprs: {kernel.n_regs}\n" in compiled.asm["amdgcn"]
    occupancy = hipgauge.occupancy("mi300x", compiled)
    assert occupancy.blocks_by.shared_memory == 65536 // compiled.metadata.shared
    assert hipgauge.read(tmp_path)["matmul"].attributes == kernel.attributes
    assert list(hipgauge.Search("mi300x", [(compiled, (8, 8))])) == [0]
    assert example.objection(compiled) is None


def test_pruning_drops_what_is_over_the_lds(example):
    compiled = example.build(config(64, 64, 256, num_warps=8, num_stages=3))
    assert compiled.metadata.shared > 65536
    assert "LDS" in example.objection(compiled)


def test_other_objects_are_refused():
    with pytest.raises(TypeError):
        hipgauge.occupancy("mi300x", "gemm")
    with pytest.raises(hipgauge.Error, match="hsaco or a cubin"):
        hipgauge.from_triton(SimpleNamespace(asm={}, metadata=None))


def test_triton_is_not_imported():
    check = "import hipgauge, sys; sys.exit('triton' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
