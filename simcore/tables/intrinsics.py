"""Low-level tools of the scoring loops: a logarithm that vectorises, alignment, prefetching."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import njit, types
from numba.extending import intrinsic, overload

from simcore.tables import measures

OPTIONS: Any = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "nnan"}}

# log2(m) = s × a polynomial in s², where s = (m − 1) / (m + 1) and √½ ≤ m < √2. The coefficients
# come from Chebyshev interpolation. The error is under 2e-14 with six, and 1e-7 with three.
_D0, _D1, _D2 = 2.8853900817778486, 0.9617966941139621, 0.5770779424355125
_D3, _D4, _D5 = 0.4122092321475649, 0.31990686556431913, 0.282880085722808
_S0, _S1, _S2 = np.array([2.88539042196183, 0.9615889466945785, 0.5957596068861494], np.float32)
_DOUBLE_ROOT, _SINGLE_ROOT = (
    np.float64(0.5**0.5).view(np.int64),
    np.float32(0.5**0.5).view(np.int32),
)


def _double_log2(x: Any) -> Any:
    """Split x into m × 2^exponent by its bits. Unlike the C library's log2, this vectorises."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _DOUBLE_ROOT) >> 52
    m = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (m - 1) / (m + 1)
    z = s * s
    return np.int32(exponent) + s * (_D0 + z * (_D1 + z * (_D2 + z * (_D3 + z * (_D4 + z * _D5)))))


def _single_log2(x: Any) -> Any:
    """The same in float32. Without the casts numba would use 64 bits, and run at half the speed."""
    bits = np.float32(x).view(np.int32)
    exponent = np.int32(np.int32(bits - _SINGLE_ROOT) >> 23)
    m = np.int32(bits - (exponent << 23)).view(np.float32)
    s = (m - measures.ONE) / (m + measures.ONE)
    z = s * s
    return np.float32(exponent) + s * (_S0 + z * (_S1 + z * _S2))


@overload(measures.log2, jit_options=OPTIONS)
def _vector_log2(x: Any) -> Callable[[Any], Any]:
    return _single_log2 if x == types.float32 else _double_log2


def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Ask for the cache line of `array[index]`. An index past the end is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # read, all cache levels, data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, *flags])

    return types.void(array, types.intp), generate


def _trailing_zeros(typing: Any, number: Any) -> Any:
    """Count the zero bits below the lowest bit that is set."""
    return number(number), lambda _, builder, __, given: builder.cttz(given[0], ir.IntType(1)(0))


prefetch: Any = intrinsic(_prefetch)
trailing_zeros: Any = intrinsic(_trailing_zeros)


@njit(cache=True, **OPTIONS)
def aligned_zeros(size: int, like: np.ndarray) -> np.ndarray:
    """Zeros of `like`'s type that start a cache line, so that no vector straddles two."""
    room = np.zeros(size + 16, like.dtype)
    return room[-np.int64(room.ctypes.data) % 64 // room.itemsize :][:size]
