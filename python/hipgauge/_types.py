"""The types that Python states better than a binding can."""

from collections.abc import Mapping
from typing import Protocol


class Error(Exception):
    """The one exception type that hipgauge raises. The message names the input and the cause."""

    __module__ = "hipgauge"

    code: str
    """The kind: "io", "bad_format", "kernel_not_found", "invalid_argument" and so on."""

    def __init__(self, message: str, code: str = "invalid_argument") -> None:
        super().__init__(message)
        self.code = code


class TritonKernel(Protocol):
    """What `triton.compile()`, `kernel.warmup()` and `kernel[grid]()` return."""

    @property
    def asm(self) -> Mapping[str, object]: ...

    @property
    def metadata(self) -> object: ...
