"""Vector instructions for the scoring loops, which numba has no words for.

A processor computes several numbers, its *lanes*, in one instruction. `Lanes` stands for such
numbers while a loop is being compiled: when a measure's NumPy formula is called with `Lanes`, each
operation in it writes its vector instruction. So the formula is defined only once. LLVM fits the
instructions to the processor at hand.

The functions that are marked `@intrinsic` can be called only from compiled loops. Each returns its
signature, and a function that writes its instructions.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numpy.lib.mixins import NDArrayOperatorsMixin

STRIP = 32  # sums that stay in the processor's registers together
RUN = 8  # cells of a posting list whose terms are computed together
NOTHING = -0.0  # the sum of no terms; see `scoring_loops`

DOUBLE, INT32, INT64 = ir.DoubleType(), ir.IntType(32), ir.IntType(64)
_ARITHMETIC = {np.add: "fadd", np.subtract: "fsub", np.multiply: "fmul", np.divide: "fdiv"}
_COMPARISONS = {np.less: "<", np.greater: ">", np.greater_equal: ">=", np.not_equal: "!="}
_FUNCTIONS = {np.absolute: "llvm.fabs", np.sqrt: "llvm.sqrt", np.copysign: "llvm.copysign"}
# log2(m) = s × a polynomial in s², where s = (m − 1) / (m + 1) and √½ ≤ m < √2. The coefficients
# come from Chebyshev interpolation. The error is under 2e-14 with six, and 1e-7 with three.
_LOG2_DOUBLE = (
    *(2.8853900817778486, 0.9617966941139621, 0.5770779424355125),
    *(0.4122092321475649, 0.31990686556431913, 0.282880085722808),
)
_LOG2_SINGLE = (2.88539042196183, 0.9615889466945785, 0.5957596068861494)

Formula = Callable[..., Any]
intrinsic: Any = extending.intrinsic  # Callers leave out the first argument, `typing`.


class Lanes(NDArrayOperatorsMixin):
    """A vector of numbers in the code that `builder` is writing."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    def __array_ufunc__(self, operation: Any, method: str, *operands: Any) -> "Lanes":
        builder, values = self.builder, [self.like(operand).value for operand in operands]
        if operation in _ARITHMETIC:
            # "contract" lets a product and a sum become one instruction.
            return self.like(getattr(builder, _ARITHMETIC[operation])(*values, flags=["contract"]))
        if operation in _COMPARISONS:
            return self.like(builder.fcmp_ordered(_COMPARISONS[operation], *values))
        if operation in (np.minimum, np.maximum):
            is_first = builder.fcmp_ordered("<" if operation is np.minimum else ">", *values)
            return self.like(builder.select(is_first, *values))
        if operation is np.log2:
            return self._log2()
        kind = self.value.type
        name = f"{_FUNCTIONS[operation]}.v{kind.count}{kind.element.intrinsic_name}"
        signature = ir.FunctionType(kind, [kind] * len(values))
        return self.like(
            builder.call(builder.module.declare_intrinsic(name, fnty=signature), values)
        )

    def __array_function__(self, function: Any, kinds: Any, operands: Any, named: Any) -> "Lanes":
        if function is not np.where:
            return NotImplemented
        condition, first, second = operands
        like = first.like if isinstance(first, Lanes) else second.like
        return like(self.builder.select(condition.value, like(first).value, like(second).value))

    def like(self, operand: Any) -> "Lanes":
        """Return any operand as lanes. A single number is repeated in as many lanes as these."""
        builder, kind = self.builder, self.value.type
        if isinstance(operand, Lanes):
            return operand
        if not isinstance(operand, ir.Value):
            return Lanes(builder, kind([float(operand)] * kind.count))
        if not isinstance(operand.type, ir.VectorType):
            first = builder.insert_element(kind(None), operand, INT32(0))
            operand = builder.shuffle_vector(first, first, ir.VectorType(INT32, kind.count)(None))
        return Lanes(builder, operand)

    def is_something(self) -> "Lanes":
        """Mark the sums that are not `NOTHING`, which only their bits tell from 0."""
        whole = ir.VectorType(INT64, self.value.type.count)
        bits, nothing = (self.builder.bitcast(x.value, whole) for x in (self, self.like(NOTHING)))
        return self.like(self.builder.icmp_signed("!=", bits, nothing))

    def doubled(self) -> "Lanes":
        """Return the lanes in float64."""
        kind = ir.VectorType(DOUBLE, self.value.type.count)
        return Lanes(self.builder, self.builder.fpext(self.value, kind))

    def _log2(self) -> "Lanes":
        """Split each number into m × 2^exponent by its bits, and take log2(m) by a polynomial."""
        builder, kind = self.builder, self.value.type
        is_double = kind.element == DOUBLE
        whole = ir.VectorType(INT64 if is_double else INT32, kind.count)
        fraction_bits = whole([52 if is_double else 23] * kind.count)
        bits, root = (builder.bitcast(x.value, whole) for x in (self, self.like(0.5**0.5)))
        exponent = builder.ashr(builder.sub(bits, root), fraction_bits)
        m = self.like(
            builder.bitcast(builder.sub(bits, builder.shl(exponent, fraction_bits)), kind)
        )
        s = (m - 1) / (m + 1)
        *coefficients, polynomial = _LOG2_DOUBLE if is_double else _LOG2_SINGLE
        for coefficient in reversed(coefficients):
            polynomial = coefficient + s * s * polynomial
        exponent = builder.trunc(exponent, ir.VectorType(INT32, kind.count))
        return self.like(builder.sitofp(exponent, kind)) + s * polynomial


class _StripType(types.Type):
    """The type of a variable that holds `STRIP` sums."""


_STRIP = _StripType("Strip")
extending.register_model(_StripType)(
    lambda manager, kind: extending.models.PrimitiveModel(
        manager, kind, ir.VectorType(DOUBLE, STRIP)
    )
)


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [at])


def _load(context: Any, builder: Any, kind: Any, array: Any, at: Any, count: int) -> Lanes:
    vector = ir.VectorType(context.get_data_type(kind.dtype), count)
    address = builder.bitcast(_address(context, builder, kind, array, at), vector.as_pointer())
    return Lanes(builder, builder.load(address, align=1))


def _store(context: Any, builder: Any, kind: Any, array: Any, at: Any, value: Any) -> None:
    address = _address(context, builder, kind, array, at)
    builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=1)


@intrinsic
def empty_strip(typing: Any) -> Any:
    """Return a strip of sums that have no terms yet."""
    return _STRIP(), lambda *_: ir.VectorType(DOUBLE, STRIP)([NOTHING] * STRIP)


@intrinsic
def put_strip(typing: Any, sums: Any, at: Any, strip: Any) -> Any:
    """Write a strip into `sums`, from `at` on."""

    def write(context: Any, builder: Any, signature: Any, given: Any) -> None:
        _store(context, builder, sums, *given)

    return types.void(sums, types.intp, strip), write


def strip_adder(term: Formula) -> Any:
    """Make a function that adds the terms of one head's cell and `STRIP` tails' to a strip."""

    @intrinsic
    def add_terms(typing: Any, strip: Any, x: Any, gx: Any, ys: Any, gys: Any, at: Any) -> Any:
        def write(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            terms = _terms(context, builder, ys, term, STRIP, *given[1:])
            return (Lanes(builder, given[0]) + terms).value

        return strip(strip, x, gx, ys, gys, types.intp), write

    return add_terms


def run_writer(term: Formula) -> Any:
    """Make a function that writes the terms of one head's cell and `RUN` tails' to `out[to:]`."""

    @intrinsic
    def put_terms(
        typing: Any, out: Any, to: Any, x: Any, gx: Any, ys: Any, gys: Any, at: Any
    ) -> Any:
        def write(context: Any, builder: Any, signature: Any, given: Any) -> None:
            terms = _terms(context, builder, ys, term, RUN, *given[2:])
            _store(context, builder, out, given[0], given[1], terms.value)

        return types.void(out, types.intp, x, gx, ys, gys, types.intp), write

    return put_terms


def _terms(context: Any, builder: Any, kind: Any, term: Formula, count: int, *given: Any) -> Lanes:
    x, gx, ys, gys, at = given
    y, gy = (_load(context, builder, kind, array, at, count) for array in (ys, gys))
    return term(y.like(x), y, y.like(gx), gy).doubled()


def strip_mapper(formula: Formula) -> Any:
    """Make a function that applies a formula to a strip, a head's total and the tails' totals."""

    @intrinsic
    def mapped(typing: Any, strip: Any, head_total: Any, tail_totals: Any) -> Any:
        def write(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            return formula(*map(Lanes(builder, given[0]).like, given)).value

        return strip(strip, head_total, tail_totals), write

    return mapped


@intrinsic
def copy_run(typing: Any, target: Any, to: Any, source: Any, at: Any) -> Any:
    """Copy `RUN` values from `source[at:]` to `target[to:]`."""

    def write(context: Any, builder: Any, signature: Any, given: Any) -> None:
        run = _load(context, builder, source, given[2], given[3], RUN)
        _store(context, builder, target, given[0], given[1], run.value)

    return types.void(target, types.intp, source, types.intp), write


@intrinsic
def strip_at(typing: Any, values: Any, at: Any) -> Any:
    """Return the strip of `values` from `at` on."""

    def write(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return _load(context, builder, values, given[0], given[1], STRIP).value

    return _STRIP(values, types.intp), write


@intrinsic
def reaching(typing: Any, strip: Any, floors: Any) -> Any:
    """Return a bit for each merit that reaches its floor. `floors` is a strip, or one for all."""

    def write(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        passed = Lanes(builder, given[0]) >= given[1]
        return builder.zext(builder.bitcast(passed.value, ir.IntType(STRIP)), INT64)

    return types.int64(strip, floors), write


@intrinsic
def trailing_zeros(typing: Any, number: Any) -> Any:
    """Count the zero bits below the lowest bit that is set."""
    return number(number), lambda _, builder, __, given: builder.cttz(given[0], ir.IntType(1)(0))


@intrinsic
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Ask for the cache line of `array[at]`. An index past the end is harmless."""

    def write(context: Any, builder: Any, signature: Any, given: Any) -> None:
        address = _address(context, builder, array, *given)
        address = builder.bitcast(address, ir.IntType(8).as_pointer())
        flags = [INT32(flag) for flag in (0, 3, 1)]  # read, all cache levels, data
        kind = ir.FunctionType(ir.VoidType(), [address.type, INT32, INT32, INT32])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, *flags])

    return types.void(array, types.intp), write
