"""lanes.py as LLVM vector code. LLVM splits a block into whatever width the processor has.

numba's cache does not notice a change here: delete the `.nbi` files in __pycache__ after one.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from grammarc.runtime.kernels import lanes
from grammarc.runtime.kernels.lanes import LANES


class _Blocks:
    """Reads and writes blocks of the arrays among an intrinsic's arguments. An index follows each array."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.context, self.builder, self.types, self.arguments = context, builder, signature.args, arguments
        self.vector = ir.VectorType(context.get_data_type(self.types[0].dtype), LANES)

    def _cast(self, number: int, wanted: Any) -> Any:
        return self.context.cast(self.builder, self.arguments[number], self.types[number], wanted)

    def _pointer(self, number: int) -> Any:
        array = self.context.make_array(self.types[number])(self.context, self.builder, self.arguments[number])
        element = self.builder.gep(array.data, [self._cast(number + 1, types.intp)])
        return self.builder.bitcast(element, self.vector.as_pointer())

    def load(self, number: int) -> Any:
        return self.builder.load(self._pointer(number), align=1)

    def store(self, value: Any) -> None:
        self.builder.store(value, self._pointer(0), align=1)

    def spread(self, number: int) -> Any:
        first = ir.IntType(32)(0)
        one = self.builder.insert_element(self.vector(None), self._cast(number, self.types[0].dtype), first)
        return self.builder.shuffle_vector(one, one, ir.VectorType(first.type, LANES)(None))


def _implements(meaning: Callable[..., None]) -> Callable[[Callable[[Any, _Blocks], Any]], None]:
    """Registers code that computes the new value of the first block."""

    def register(emit: Callable[[Any, _Blocks], Any]) -> None:
        def typed(context: Any, arguments: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
                unpacked = [builder.extract_value(values[0], number) for number in range(len(arguments))]
                blocks = _Blocks(context, builder, types.void(*arguments), unpacked)
                blocks.store(emit(builder, blocks))
                return context.get_dummy_value()

            return types.void(arguments), generate

        native = intrinsic(typed)
        options = {"_nrt": False, "forceinline": True}
        overload(meaning, jit_options=options, strict=False)(lambda *given: lambda *given: native(given))

    return register


@_implements(lanes.max_of_sums)
def _max_of_sums(builder: Any, blocks: _Blocks) -> Any:
    old, new = blocks.load(0), builder.fadd(blocks.load(2), blocks.spread(4))
    return builder.select(builder.fcmp_ordered(">", new, old), new, old)


@_implements(lanes.add_products)
def _add_products(builder: Any, blocks: _Blocks) -> Any:
    old, source = blocks.load(0), blocks.load(2)
    new = builder.fadd(old, builder.fmul(source, blocks.spread(4)))
    return builder.select(builder.fcmp_unordered("!=", source, blocks.vector(None)), new, old)


@_implements(lanes.fill)
def _fill(builder: Any, blocks: _Blocks) -> Any:
    return blocks.spread(2)


@_implements(lanes.copy)
def _copy(builder: Any, blocks: _Blocks) -> Any:
    return blocks.load(2)


def _trailing_zeros(context: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, values: builder.cttz(values[0], ir.IntType(1)(1))


_native_trailing_zeros = intrinsic(_trailing_zeros)
overload(lanes.lowest_bit, jit_options={"_nrt": False, "forceinline": True}, strict=False)(
    lambda bits: lambda bits: _native_trailing_zeros(bits)
)
