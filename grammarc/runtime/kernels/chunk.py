"""Chunk cascades, by backtracking that remembers where it has failed, and so takes linear time.

A stage works on *items*: tokens, and the chunks of earlier stages. Each rule is tried within each *segment*,
which is a chunk or a stretch between chunks. A chunk or chink rule has one automaton. A split rule has two, of
which the first takes at least one item, and a merge rule has one for each side.
"""

from typing import NamedTuple

from grammarc.runtime.kernels.conditions import holds
from grammarc.runtime.kernels.jit import Array, Kernel, helper
from grammarc.runtime.kernels.lanes import unsigned

OPERATIONS = ("token", "run", "either", "mark", "start", "end", "look", "accept", "fail")
TOKEN, RUN, EITHER, MARK, START, END, LOOK, ACCEPT, FAIL = range(9)
ACTIONS = ("chunk", "chink", "split", "merge")
CHUNK, CHINK, SPLIT, MERGE = range(4)
OPEN, CLOSE = 0, 1  # marks; field f starts with 2f + 2 and ends with 2f + 3

_OPERATION, _ARGUMENT, _THEN, _OTHERWISE, _SLOT = range(5)
STEP = 5
_ACTION, _MAIN, _SECOND, _SLOTS = range(4)
RULE = 4
_TOKEN, _SPAN, _STATE, _OWNER, _OUTERMOST = range(5)  # the last is by token, the others by item
ITEM = 5
_STAGE, _START, _END, _PARENT, _INNER = range(5)  # of a span
_DRAFT, SPAN = 5, 4
CAPTURE = 5  # field, start, end, span, and one to work with

_OUTSIDE, _BEGINS, _INSIDE = range(3)
_UNKNOWN, _FAILED, _SUCCEEDED = range(3)
_NO_MATCH, NO_ROOM = -1, -2


class Cascade(NamedTuple):
    program: Array  # the conditions
    steps: Array  # [STEP · step]
    rules: Array  # [RULE · rule]
    stage_first: Array  # [stage + 1] where its rules begin
    widths: Array  # [block] of the rows of bits
    label_rows: Array  # [stage · all widths] the bits of one of its chunks
    loop: int


class Text(NamedTuple):
    bounds: Array  # [sentence + 1] where its tokens begin
    bits: Array  # by token, and after a stage by item
    runs: Array  # [phrases · size + token] bit n is set where a match of n tokens starts


class Room(NamedTuple):
    items: Array  # [ITEM · item]
    memo: Array  # [item · slots + slot] what came of a choice there
    path: Array  # (step, item, way) for each choice and mark on the way
    drafts: Array  # a sentence's spans as they are made
    spans: Array  # [SPAN · span] stage, start, end and parent, outer before inner
    captures: Array  # [CAPTURE · capture]
    counts: Array  # [2 · sentence] where its spans end, and its captures


class _Segment(NamedTuple):
    size: int  # of the batch
    base: int  # where the sentence begins in it
    items: int
    low: int
    high: int
    slots: int
    is_chunk: bool


@helper
def _longest_run(text: Text, items: Array, part: _Segment, phrases: int, at: int, below: int) -> int:
    """The longest match of fewer than `below` tokens that starts at the item and covers no chunk; else 0."""
    lengths = text.runs[phrases * part.size + part.base + items[ITEM * at + _TOKEN]] if at < part.high else 0
    longest, length = 0, 1
    while (
        length < below
        and lengths >> length
        and at + length <= part.high
        and items[ITEM * (at + length - 1) + _SPAN] < 0
    ):
        if lengths >> length & 1:
            longest = length
        length += 1
    return longest


@helper
def _match(cascade: Cascade, text: Text, room: Room, part: _Segment, step: int, at: int, to_end: bool) -> int:
    """How much of `room.path` the first match uses. Its last entry holds the item where the match ends."""
    steps, path, memo, top = cascade.steps, room.path, room.memo, 0
    while True:
        if top + 3 > len(path):
            return NO_ROOM
        row = STEP * step
        operation, argument, then = steps[row + _OPERATION], steps[row + _ARGUMENT], steps[row + _THEN]
        path[top], path[top + 1], path[top + 2] = step, at, 0
        if operation == TOKEN:
            base = part.base
            if at < part.high and holds(
                cascade.program, argument, text.bits, part.size, base + at, base, base + part.items
            ):
                step, at = then, at + 1
                continue
        elif operation in (EITHER, RUN):
            cell = at * part.slots + steps[row + _SLOT]
            if memo[cell] == _SUCCEEDED:
                break
            if memo[cell] == _UNKNOWN:
                memo[cell] = _FAILED  # unless it turns out to lie on the path of a match
                way = _longest_run(text, room.items, part, argument, at, 63) if operation == RUN else 0
                if way or operation == EITHER:
                    path[top + 2] = way
                    step, at, top = then, at + way, top + 3
                    continue
        elif operation == ACCEPT:
            if at == part.high or not to_end:
                break
        elif operation in (MARK, LOOK) or (
            operation != FAIL and not part.is_chunk and at == (0 if operation == START else part.items)
        ):
            step, top = then, top + 3
            continue

        while True:
            if top == 0:
                return _NO_MATCH
            step, at, way = path[top - 3], path[top - 2], path[top - 1]
            row = STEP * step
            if steps[row + _OPERATION] == EITHER and way == 0:
                path[top - 1], step = 1, steps[row + _OTHERWISE]
                break
            if steps[row + _OPERATION] == RUN:
                way = path[top - 1] = _longest_run(text, room.items, part, steps[row + _ARGUMENT], at, way)
                if way:
                    step, at = steps[row + _THEN], at + way
                    break
            top -= 3

    # What a look-ahead has read is searched again, so its success must be remembered too.
    outcome = _UNKNOWN
    for entry in range(0, top, 3):
        row = STEP * path[entry]
        if steps[row + _OPERATION] == LOOK:
            outcome = _SUCCEEDED
        elif steps[row + _OPERATION] in (EITHER, RUN):
            memo[path[entry + 1] * part.slots + steps[row + _SLOT]] = outcome
    return top + 3


@helper
def _marked(cascade: Cascade, path: Array, used: int, mark: int) -> int:
    """The item at which the match passed a mark, or else where it ended."""
    item: int = path[used - 2]
    for entry in range(0, used - 3, 3):
        row = STEP * path[entry]
        if cascade.steps[row + _OPERATION] == MARK and cascade.steps[row + _ARGUMENT] == mark:
            item = path[entry + 1]
            break
    return item


@helper
def _note_captures(cascade: Cascade, room: Room, used: int, low: int, high: int, count: int) -> int:
    """Adds (field, start, end, first, last) in items. A capture belongs to the chunk that holds first and last."""
    out, innermost = room.captures, -1
    for entry in range(0, used - 3, 3):
        row, at = STEP * room.path[entry], room.path[entry + 1]
        mark = cascade.steps[row + _ARGUMENT]
        if cascade.steps[row + _OPERATION] != MARK or mark <= CLOSE:
            continue
        if mark & 1 == 0:
            if count + CAPTURE > len(out):
                return NO_ROOM
            out[count], out[count + 1], out[count + 2], out[count + 3] = (mark >> 1) - 1, at, at, innermost
            innermost, count = count, count + CAPTURE
        elif innermost >= 0:
            here, innermost = innermost, out[innermost + 3]
            inside = low <= out[here + 1] < at <= high
            out[here + 2] = at
            out[here + 3], out[here + 4] = (out[here + 1], at - 1) if inside else (low, low)
    return count if innermost < 0 else NO_ROOM


@helper
def _apply(cascade: Cascade, text: Text, room: Room, rule: int, size: int, base: int, count: int, captures: int) -> int:
    """Applies one rule to a sentence's items. Returns where its captures end, or NO_ROOM."""
    items, rules = room.items, cascade.rules
    action, main, second, slots = (
        rules[rule + _ACTION],
        rules[rule + _MAIN],
        rules[rule + _SECOND],
        rules[rule + _SLOTS],
    )
    high, joinable = 0, False
    while high < count:
        low, high = high, high + 1
        is_chunk = items[ITEM * low + _STATE] != _OUTSIDE
        while high < count and items[ITEM * high + _STATE] == (_INSIDE if is_chunk else _OUTSIDE):
            high += 1
        if is_chunk == (action == CHUNK):
            joinable = False
            continue
        part = _Segment(size, base, count, low, high, slots, is_chunk)
        for cell in range(low * slots, (high + 1) * slots):
            room.memo[unsigned(cell)] = _UNKNOWN
        # A merge first asks whether the chunk's start suits its right side, and then seeks its left side.
        at, again = low, joinable if action == MERGE else action == SPLIT
        joinable = False
        while at < high + (action == MERGE):
            used = _match(cascade, text, room, part, second if again else main, at, action == MERGE and not again)
            if used == NO_ROOM:
                return NO_ROOM
            if action == MERGE:
                if used > 0 and not again:
                    joinable = True
                    break
                if used > 0:
                    items[ITEM * low + _STATE] = _INSIDE
                at, again = at + (not again), False
                continue
            end = at + 1
            if used > 0:
                opened = _marked(cascade, room.path, used, OPEN)
                end = opened if action == SPLIT else room.path[used - 2]
                if action == SPLIT and opened < high:
                    items[ITEM * opened + _STATE] = _BEGINS
                closed = opened if action == SPLIT else _marked(cascade, room.path, used, CLOSE)
                for item in range(opened, closed):
                    items[ITEM * item + _STATE] = _OUTSIDE if action == CHINK else _INSIDE if item > opened else _BEGINS
                if action == CHINK and closed < high:
                    items[ITEM * closed + _STATE] = _BEGINS
                if action == CHUNK and opened < closed:
                    captures = _note_captures(cascade, room, used, opened, closed, captures)
                    if captures == NO_ROOM:
                        return NO_ROOM
            # After an empty match, `re` tries a longer one at the same place.
            at, again = (at, False) if end == at and again else (max(end, at + 1), action == SPLIT)
    return captures


@helper
def _end_stage(room: Room, stage: int, count: int, made: int) -> int:
    """Drafts a span for each chunk, and notes each item's. Returns where the drafts end."""
    items, drafts = room.items, room.drafts
    for item in range(count):
        row, state = ITEM * item, items[ITEM * item + _STATE]
        if state == _BEGINS:
            token = items[row + _TOKEN]
            drafts[made + _STAGE], drafts[made + _START], drafts[made + _PARENT] = stage, token, -1
            drafts[made + _INNER], items[ITEM * token + _OUTERMOST] = items[ITEM * token + _OUTERMOST], made
            made += _DRAFT
        items[row + _OWNER] = -1 if state == _OUTSIDE else made - _DRAFT
        if state != _OUTSIDE:
            drafts[made - _DRAFT + _END] = items[row + ITEM + _TOKEN]
            if items[row + _SPAN] >= 0:
                drafts[items[row + _SPAN] + _PARENT] = made - _DRAFT
    return made


@helper
def _collapse(cascade: Cascade, text: Text, items: Array, stage: int, size: int, base: int, count: int) -> int:
    """Makes each chunk one item, which has only a tag. Returns the number of items."""
    kept, all_widths = 0, len(cascade.label_rows) // (len(cascade.stage_first) - 1)
    for item in range(count):
        row, state = ITEM * item, items[ITEM * item + _STATE]
        if state == _INSIDE:
            continue
        before = 0
        for width in cascade.widths:
            for byte in range(width):
                origin = before * size + byte
                own = text.bits[origin + (base + item) * width]
                label = cascade.label_rows[stage * all_widths + before + byte]
                text.bits[origin + (base + kept) * width] = own if state == _OUTSIDE else label
            before += width
        span = items[row + (_SPAN if state == _OUTSIDE else _OWNER)]
        items[ITEM * kept + _TOKEN], items[ITEM * kept + _SPAN] = items[row + _TOKEN], span
        items[ITEM * kept + _STATE] = _OUTSIDE
        kept += 1
    items[ITEM * kept + _TOKEN] = items[ITEM * count + _TOKEN]
    return kept


@Kernel
def find_chunks(cascade: Cascade, text: Text, room: Room) -> bool:
    """Fills `room.spans`, `captures` and `counts`. False if some array of `room` was too small."""
    items, drafts, spans, out = room.items, room.drafts, room.spans, room.captures
    size, stages, written, captures = text.bounds[len(text.bounds) - 1], len(cascade.stage_first) - 1, 0, 0
    for sentence in range(len(text.bounds) - 1):
        base = text.bounds[sentence]
        length = count = text.bounds[sentence + 1] - base
        for token in range(length + 1):
            row = ITEM * token
            items[row + _TOKEN], items[row + _SPAN], items[row + _STATE], items[row + _OUTERMOST] = (
                token,
                -1,
                _OUTSIDE,
                -1,
            )
        made, first_capture, first_span = 0, captures, written
        for turn in range(cascade.loop * stages):
            stage, pending = turn % stages, captures
            for rule in range(cascade.stage_first[stage], cascade.stage_first[stage + 1]):
                captures = _apply(cascade, text, room, RULE * rule, size, base, count, captures)
                if captures == NO_ROOM:
                    return False
            if made + _DRAFT * count > len(drafts):
                return False
            earlier, made = made, _end_stage(room, stage, count, made)
            for at in range(pending, captures, CAPTURE):
                owner = items[ITEM * out[at + 3] + _OWNER]
                out[at + 1], out[at + 2] = items[ITEM * out[at + 1] + _TOKEN], items[ITEM * out[at + 2] + _TOKEN]
                out[at + 3] = owner if owner == items[ITEM * out[at + 4] + _OWNER] else -1
            if made > earlier and turn + 1 < cascade.loop * stages:
                count = _collapse(cascade, text, items, stage, size, base, count)

        if written + made // _DRAFT * SPAN > len(spans):
            return False
        for token in range(length):
            draft = items[ITEM * token + _OUTERMOST]
            while draft >= 0:
                parent, inner = drafts[draft + _PARENT], drafts[draft + _INNER]
                spans[written + _STAGE], spans[written + _START] = drafts[draft + _STAGE], token
                spans[written + _END] = drafts[draft + _END]
                # A draft that is written out holds its number in place of its inner span.
                spans[written + _PARENT] = drafts[parent + _INNER] if parent >= 0 else -1
                drafts[draft + _INNER] = (written - first_span) // SPAN
                draft, written = inner, written + SPAN
        for at in range(first_capture, captures, CAPTURE):
            out[at + 3] = drafts[out[at + 3] + _INNER] if out[at + 3] >= 0 else -1
        room.counts[2 * sentence], room.counts[2 * sentence + 1] = written // SPAN, captures // CAPTURE
    return True
