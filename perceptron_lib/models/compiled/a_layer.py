"""The A-layer in bits: 64 images to a machine word, and LANES words to a vector.

A connection *misses* when it is excitatory and dark, or inhibitory and lit. With x excitatory
connections, e − i ≥ θ says that at most x − θ miss. So each A-element counts its misses, for all
the images at once. The bits are then turned, so that a word holds 64 A-elements of one image, and
the ones are listed.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types, uint64
from numba.core import cgutils
from numba.extending import register_jitable

from ... import sar
from ..._expect import Array
from .jit import BARE, aligned, intrinsic, kernel
from .vectors import arrays, count_ones, lowest_one, vector_at

LANES = 4
BATCH = 64 * LANES  # images; image i is bit i // LANES of word i % LANES
TILE = 16  # times 64 A-elements are worked on together: their bits fit the fastest cache


class Circuit:
    """A wiring, laid out for the kernels below."""

    def __init__(self, wiring: sar.Wiring) -> None:
        sensors = np.hstack([wiring.excitatory + np.prod(wiring.retina), wiring.inhibitory])
        units, connections = sensors.shape
        allowed = int(min(np.floor(wiring.excitatory.shape[1] - wiring.theta), connections))
        tile = min(TILE, -(-units // 64))
        padded = np.pad(sensors.astype(np.uint32), [(0, -units % (64 * tile)), (0, 0)])
        by_bit = padded.reshape(-1, tile, 64, connections).swapaxes(1, 2)
        self.sensors = np.ascontiguousarray(by_bit.reshape(-1, 64 * tile, connections))
        # A bit for each A-element that is no padding and can be excited.
        alive = np.arange(len(padded)) < (units if allowed >= 0 else 0)
        self.alive = np.packbits(alive, bitorder="little").view("<u8").repeat(LANES)
        # Misses are counted in binary, from a start at which one too many overflows.
        self.digits = max(allowed, 0).bit_length()
        self.start = 2**self.digits - 1 - max(allowed, 0)

    def excited(self, lit: Array, unit_type: Any) -> tuple[Array, Array]:
        """(starts, units): image i excites units[starts[i]:starts[i + 1]], in rising order."""
        starts, lists = np.zeros(len(lit) + 1, np.int64), []
        for first in range(0, len(lit), BATCH):
            batch = lit[first : first + BATCH]
            bits, total = _bits(batch, self.sensors, self.alive, self.digits, self.start)
            units, ends = np.empty(total + 4, unit_type), starts[first + 1 :][:BATCH]
            _list_ones(bits, units, ends)
            lists.append(units[: ends[-1]])
            ends += starts[first]
        return starts, np.concatenate(lists)


@intrinsic
def _any_miss(typing: Any, misses: Any, sensors: Any, out: Any, j: Any) -> Any:
    """Vector j of `out` becomes the OR of these sensors' vectors in `misses`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        table, picks, target, at = arrays(context, builder, signature, args)
        kind, lanes = ir.VectorType(ir.IntType(64), LANES), at.type(LANES)
        total = cgutils.alloca_once_value(builder, kind(None))
        with cgutils.for_range(builder, picks.nitems) as loop:
            sensor = builder.zext(builder.load(builder.gep(picks.data, [loop.index])), at.type)
            row = builder.load(vector_at(builder, table, builder.mul(sensor, lanes), kind), align=8)
            builder.store(builder.or_(builder.load(total), row), total)
        place = vector_at(builder, target, builder.mul(at, lanes), kind)
        builder.store(builder.load(total), place, align=8)

    return types.void(misses, sensors, out, types.intp), generate


@register_jitable(_nrt=False)
def _count_misses(misses: Any, sensors: Any, counter: Any, start: int, over: Any) -> None:
    """Set the bits of `over` for the images on which an A-element has too many misses."""
    digits, carry = len(counter) - 1, counter[-1]
    if digits == 0:  # no miss allowed: nothing to count
        for j in range(len(sensors)):
            _any_miss(misses, sensors[j], over, j)
        return
    for q in range(len(over)):
        over[q] = 0
    for k in range(digits):
        for q in range(len(over)):
            counter[k, q] = -(start >> k & 1)
    for c in range(sensors.shape[1]):
        for j in range(len(sensors)):
            _any_miss(misses, sensors[j, c:][:1], carry, j)
        for k in range(digits):
            digit = counter[k]
            for q in range(len(over)):
                digit[q], carry[q] = digit[q] ^ carry[q], digit[q] & carry[q]
        for q in range(len(over)):
            over[q] |= carry[q]


@register_jitable(_nrt=False)
def _transpose(tile: Any) -> None:
    """Read as 64 rows, each column of words is a square of bits: flip each about its diagonal."""
    span, mask = 32, uint64(0xFFFFFFFF)
    while span:
        shift, size = uint64(span), span * (len(tile) // 64)
        for first in range(0, len(tile), 2 * size):
            low, high = tile[first:], tile[first + size :]
            for q in range(size):
                a, b = low[q], high[q]
                swap = (a >> shift ^ b) & mask
                low[q], high[q] = a ^ swap << shift, b ^ swap
        span //= 2
        mask ^= mask << uint64(span)


@kernel
def _bits(lit: Any, sensors: Any, alive: Any, digits: int, start: int) -> Any:
    """The A-layer, and its number of ones.

    Word [i // LANES, LANES·q + i % LANES] holds the A-elements from 64·q on, for image i.
    """
    (n, size), width = lit.shape, sensors.shape[1] // 64 * LANES
    words = np.zeros((LANES, size), np.uint64)
    for i in range(n):
        image, lane, bit = lit[i], words[i % LANES], uint64(i // LANES)
        for s in range(size):
            lane[s] |= uint64(image[s]) << bit
    misses = aligned(2 * size * LANES, np.uint64)  # the S-elements when lit, then when dark
    for s in range(size):
        for g in range(LANES):
            misses[LANES * s + g], misses[LANES * (size + s) + g] = words[g, s], ~words[g, s]
    rows, total = (n - 1) // LANES + 1, uint64(0)
    bits = np.empty((rows, len(alive)), np.uint64)
    tile, counter = aligned(64 * width, np.uint64), np.empty((digits + 1, 64 * width), np.uint64)
    for t in range(len(sensors)):
        _count_misses(misses, sensors[t], counter, start, tile)
        _transpose(tile)
        total += _keep(tile, alive[t * width :], bits, t * width)
    return bits, total


@register_jitable(_nrt=False)
def _keep(tile: Any, alive: Any, bits: Any, first: int) -> Any:
    """Copy the A-elements without too many misses into `bits`, from this column. Counts them."""
    width, total = len(tile) // 64, uint64(0)
    for r in range(len(bits)):
        over, row = tile[r * width :], bits[r, first:]
        for q in range(width):
            row[q] = word = ~over[q] & alive[q]
            total += count_ones(word)
    return total


@register_jitable(**BARE)
def _next_four(word: Any, base: Any, units: Any, at: Any) -> Any:
    """List four ones, there or not, which is cheaper than a branch. Returns the ones left."""
    for k in range(4):
        units[at + uint64(k)] = base + lowest_one(word)
        word &= word - uint64(1)
    return word


@kernel
def _list_ones(bits: Any, units: Any, ends: Any) -> None:
    """Fill `units`, which has 4 entries to spare, and note where each image's list ends."""
    four, at = uint64(4), uint64(0)
    firsts = np.empty(4 * bits.shape[1], units.dtype)
    for i in range(len(ends)):
        row = bits[i // LANES]
        if i % LANES == 0:  # few words have more than four ones, and this loop runs on vectors
            for q in range(len(row)):
                _next_four(row[q], uint64(q // LANES * 64), firsts, uint64(4 * q))
        for q in range(len(row) // LANES):
            j = uint64(LANES * q + i % LANES)
            word, k = row[j], four * j
            found = firsts[k], firsts[k + uint64(1)], firsts[k + uint64(2)], firsts[k + uint64(3)]
            for m in range(4):  # all read before any is written, so they move as one
                units[at + uint64(m)] = found[m]
            count = count_ones(word)
            if count > four:
                for place in range(at, at + count, four):
                    word = _next_four(word, uint64(64 * q), units, place)
            at += count
        ends[i] = at
