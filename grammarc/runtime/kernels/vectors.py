"""Numbering the chunks of documents without making a string of each."""

from grammarc.runtime.kernels.jit import Array, Kernel

END = 0xFF  # follows each document, and is never part of UTF-8


@Kernel
def number_chunks(text: Array, table: Array, spelt: Array, starts: Array, numbers: Array, ends: Array) -> int:
    """Cuts at ASCII white space, and returns how many bytes of `spelt` hold the distinct chunks, each with a space.

    `table` is zeros, and its size a power of two above the number of chunks. `ends[0]` and `starts[0]` are 0.
    """
    mask = len(table) - 1
    distinct = found = documents = start = key = 0
    for at in range(len(text)):
        byte = text[at]
        if byte != END and (byte > 32 or not (byte >= 28 or 9 <= byte <= 13)):
            key = (key * 16777619 + byte) & 0xFFFFFFFF
            continue
        size = at - start
        if size:
            slot = (key * 1103515245 >> 20) & mask
            while table[slot]:
                low, same = starts[table[slot] - 1], 0
                if starts[table[slot]] - low == size + 1:
                    while same < size and spelt[low + same] == text[start + same]:
                        same += 1
                if same == size:
                    break
                slot = (slot + 1) & mask
            if not table[slot]:
                low = starts[distinct]
                for place in range(size):
                    spelt[low + place] = text[start + place]
                spelt[low + size] = 32
                distinct += 1
                table[slot], starts[distinct] = distinct, low + size + 1
            numbers[found] = table[slot] - 1
            found += 1
        if byte == END:
            documents += 1
            ends[documents] = found
        start, key = at + 1, 0
    return int(starts[distinct])
