"""What GPU kernels cost, their occupancy and their launch. Needs no HIP and no GPU.

kernel = hipgauge.read("gemm.hsaco")["gemm"]
kernel.n_regs, kernel.n_spills, kernel.n_max_threads
hipgauge.occupancy("mi300x", kernel, block=256).waves_per_simd
"""

from . import _core
from ._core import *  # noqa: F403
from ._types import Error as Error

__version__: str = _core.__version__  # type: ignore[attr-defined]
