"""lanes.py as LLVM vector code. LLVM splits a block into whatever width the processor has."""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from grammarc.runtime.kernels import lanes
from grammarc.runtime.kernels.lanes import LANES

_INT = ir.IntType(32)


class BlockType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Block({dtype})")


def _model(manager: Any, block: BlockType) -> Any:
    return models.PrimitiveModel(manager, block, ir.VectorType(manager[block.dtype].get_value_type(), LANES))


register_model(BlockType)(_model)


class _Code:
    """What is at hand while one operation's instructions are written."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.types, self.values = context, builder, signature.args, values
        self.dtype = next((each.dtype for each in self.types if hasattr(each, "dtype")), None)

    def vector(self, dtype: Any) -> Any:
        return ir.VectorType(self.context.get_value_type(dtype), LANES)

    def block(self, number: int) -> Any:
        """An argument as a block of the first array's or block's type."""
        value, kind, wanted = self.values[number], self.types[number], self.vector(self.dtype)
        if not isinstance(kind, BlockType):
            one = self.builder.insert_element(
                wanted(None), self.context.cast(self.builder, value, kind, self.dtype), _INT(0)
            )
            return self.builder.shuffle_vector(one, one, ir.VectorType(_INT, LANES)(None))
        if kind.dtype == self.dtype:
            return value
        return (self.builder.fpext if self.dtype == types.float64 else self.builder.fptrunc)(value, wanted)

    def element(self) -> Any:
        array = self.context.make_array(self.types[0])(self.context, self.builder, self.values[0])
        index = self.context.cast(self.builder, self.values[1], self.types[1], types.intp)
        return self.builder.gep(array.data, [index])

    def pointer(self) -> Any:
        return self.builder.bitcast(self.element(), self.vector(self.dtype).as_pointer())

    def larger(self, a: Any, b: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(">", a, b), a, b)

    def folded(self, combine: Callable[[Any, Any], Any]) -> Any:
        block, half = self.values[0], LANES // 2
        while half:
            swapped = ir.VectorType(_INT, LANES)([lane ^ half for lane in range(LANES)])
            block, half = combine(block, self.builder.shuffle_vector(block, block, swapped)), half // 2
        return self.builder.extract_element(block, _INT(0))


def _implements(function: Any, result: Callable[..., Any], *accepted: Any) -> Callable[[Callable[[_Code], Any]], Any]:
    """`result` gives the type of a call from those of its arguments, or None if this is not for them."""

    def register(emit: Callable[[_Code], Any]) -> Any:
        one, two, three = (lambda a: result(a)), (lambda a, b: result(a, b)), (lambda a, b, c: result(a, b, c))
        type_callable(function)(lambda context: (one, two, three)[len(accepted) - 1])
        lower_builtin(function, *accepted)(lambda *at_hand: emit(_Code(*at_hand)))
        return emit

    return register


def _first_block(*arguments: Any) -> Any:
    return arguments[0] if isinstance(arguments[0], BlockType) else None


@_implements(lanes.load, lambda array, at: BlockType(array.dtype), types.Array, types.Integer)
def _load(code: _Code) -> Any:
    return code.builder.load(code.pointer(), align=1)


@_implements(lanes.store, lambda *_: types.none, types.Array, types.Integer, types.Any)
def _store(code: _Code) -> Any:
    code.builder.store(code.block(2), code.pointer(), align=1)
    return code.context.get_dummy_value()


@_implements(operator.add, _first_block, BlockType, types.Any)
@_implements(operator.iadd, _first_block, BlockType, types.Any)
def _add(code: _Code) -> Any:
    return code.builder.fadd(code.block(0), code.block(1))


@_implements(operator.sub, _first_block, BlockType, types.Any)
def _subtract(code: _Code) -> Any:
    return code.builder.fsub(code.block(0), code.block(1))


@_implements(operator.mul, _first_block, BlockType, types.Any)
def _multiply(code: _Code) -> Any:
    return code.builder.fmul(code.block(0), code.block(1))


@_implements(lanes.maximum, _first_block, BlockType, types.Any)
def _maximum(code: _Code) -> Any:
    return code.larger(code.block(0), code.block(1))


@_implements(lanes.times_unless_zero, _first_block, BlockType, types.Any)
def _times_unless_zero(code: _Code) -> Any:
    block = code.block(0)
    return code.builder.select(code.builder.fcmp_unordered("!=", block, block.type(None)), _multiply(code), block)


@_implements(lanes.at_least, lambda *_: types.int64, BlockType, types.Any)
def _at_least(code: _Code) -> Any:
    bits = code.builder.bitcast(code.builder.fcmp_ordered(">=", code.block(0), code.block(1)), ir.IntType(LANES))
    return code.builder.zext(bits, ir.IntType(64))


@_implements(lanes.greatest, lambda block: block.dtype, BlockType)
def _greatest(code: _Code) -> Any:
    return code.folded(code.larger)


@_implements(lanes.total, lambda block: block.dtype, BlockType)
def _total(code: _Code) -> Any:
    return code.folded(code.builder.fadd)


@_implements(lanes.exp, _first_block, BlockType)
def _exp(code: _Code) -> Any:
    """2**n from the bits of a float, times a Taylor series on what is left. Below e**-60 it gives that."""
    builder, floats, ints = code.builder, code.vector(types.float32), ir.VectorType(_INT, LANES)
    x = code.larger(code.block(0), floats([-60.0] * LANES))
    n = builder.fptosi(builder.fsub(builder.fmul(x, floats([1 / math.log(2)] * LANES)), floats([0.5] * LANES)), ints)
    rest = builder.fsub(x, builder.fmul(builder.sitofp(n, floats), floats([math.log(2)] * LANES)))
    series = floats([1 / math.factorial(6)] * LANES)
    for power in range(5, -1, -1):
        series = builder.fadd(builder.fmul(series, rest), floats([1 / math.factorial(power)] * LANES))
    scale = builder.bitcast(builder.shl(builder.add(n, ints([127] * LANES)), ints([23] * LANES)), floats)
    return builder.fmul(series, scale)


@_implements(lanes.prefetch, lambda *_: types.none, types.Array, types.Integer)
def _prefetch(code: _Code) -> Any:
    address = code.builder.bitcast(code.element(), ir.IntType(8).as_pointer())
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
    code.builder.call(
        code.builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind),
        [address, _INT(0), _INT(3), _INT(1)],
    )
    return code.context.get_dummy_value()


@_implements(lanes.lowest_bit, lambda bits: bits, types.Integer)
def _lowest_bit(code: _Code) -> Any:
    return code.builder.cttz(code.values[0], ir.IntType(1)(1))


@_implements(lanes.unsigned, lambda index: types.uint64, types.Integer)
def _unsigned(code: _Code) -> Any:
    return code.context.cast(code.builder, code.values[0], code.types[0], types.uint64)


@_implements(lanes.wrapped, lambda number: number, types.Integer)
def _wrapped(code: _Code) -> Any:
    return code.values[0]
