"""Hypothesis strategies that damage a good value, text or file."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

_EDGES = [-1, 0, 1, 2, 5, 127, 128, 255, 256, 2**15, 2**16, 2**31, 2**53, 2**63, 2**64, 10**400, -(10**400), 0.7, 1e308]
_PLAIN = st.none() | st.booleans() | st.sampled_from(_EDGES) | st.integers(-2, 12) | st.floats() | st.text(max_size=4)
_ODD = st.sampled_from(
    [1j, Decimal(1), Fraction(1, 2), ..., object(), b"\0", {1}, range(3), int, np.ma.masked, "\ud800"]
)
_DTYPES = st.sampled_from(["?", "i1", "u8", ">i4", "f2", "f8", "g", "c8", "U1", "m8[s]"])
_ARRAYS = arrays.arrays(_DTYPES, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))


def _nested(leaves):
    def branches(inner):
        return st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2)

    return leaves | st.recursive(leaves, branches, max_leaves=5)


JSON = _nested(_PLAIN)
ANYTHING = _nested(_PLAIN | _ODD | _ARRAYS | _ARRAYS.filter(np.size).map(lambda array: array.flat[0]))


@st.composite
def damaged(draw, value, junk=ANYTHING):
    """`value` with one part, at any depth, replaced, dropped or repeated."""
    if isinstance(value, np.ndarray) and draw(st.booleans()):
        value = value.tolist()
    if not draw(st.integers(0, 7)):
        return draw(junk)
    if isinstance(value, np.ndarray):
        with np.errstate(all="ignore"):
            return (value * draw(st.sampled_from([1, -1, 0.5, 1000]))).astype(draw(_DTYPES))
    if isinstance(value, str):
        return draw(edited(value) | junk)
    if not (isinstance(value, dict | list | tuple) and value):
        return draw(junk)
    items = list(value.items() if isinstance(value, dict) else enumerate(value))
    at, fault = draw(st.sampled_from(range(len(items)))), draw(st.sampled_from(["inside"] * 4 + ["drop", "repeat"]))
    key, inner = items[at]
    if fault == "inside":
        items[at] = key, draw(damaged(inner, junk))
    else:
        items[at : at + 1] = [] if fault == "drop" else [(key, inner), (str(key).upper(), inner)]
    return dict(items) if isinstance(value, dict) else type(value)(inner for _, inner in items)


@st.composite
def edited(draw, good):
    """Text or bytes after a few edits: a stretch is cut out, written over, or repeated up to very many times."""
    noise = st.binary(min_size=1, max_size=4)
    if isinstance(good, str):
        noise = st.text(min_size=1, max_size=3) | st.sampled_from([*good, *"\r\n\t \0\ufeff-,9\u0663\u00df"])
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(good)))
        end = start + draw(st.sampled_from([0, 1, 1, 2, 8, len(good)]))
        repeated = st.sampled_from([0, 2, 5000]).map(good[start:end][:16].__mul__)
        new = draw(noise | repeated)
        good = good[:start] + new + good[draw(st.sampled_from([end, start + len(new)])) :]
    return good
