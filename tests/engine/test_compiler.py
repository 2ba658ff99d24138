"""What a kernel may be made of, and that our shortcuts through Numba leave Numba as it was."""

import numba
import numpy as np
import pytest
from numba.core.errors import TypingError
from numba.core.event import install_recorder
from numba.core.types.functions import BaseFunction

from playfield._engine import compiler
from playfield._engine.numba_internals import compiling
from playfield.kernels import compiled, inline, kernel, record, viewed

PAIR = record(low=np.int32, high=np.int32)

pytestmark = pytest.mark.skipif(compiler.JIT_IS_OFF, reason="nothing is compiled")


@pytest.fixture(autouse=True)
def no_cache(monkeypatch):
    monkeypatch.setattr(compiling._Cache, "load_overload", lambda *arguments: None)


def swap_last(table):
    pairs = viewed(table, PAIR)
    last = pairs[len(pairs) - 1]
    last.low, last.high = last.high, last.low
    return len(pairs), len(viewed(table, np.uint8))


@pytest.mark.parametrize("prepare", [lambda table: swap_last, lambda table: compiled(swap_last, table)])
def test_a_view_shares_the_memory_of_an_array_of_any_shape(prepare):
    table = np.arange(12, dtype=np.int32).reshape(2, 2, 3)
    assert prepare(table)(table) == (6, 48)
    assert table.ravel().tolist() == [*range(10), 11, 10]


def test_an_array_with_gaps_has_no_compiled_view():
    with pytest.raises(TypingError, match="viewed"):
        compiled(swap_last, np.zeros((4, 2), np.int32)[::2])


@kernel
def doubled(number):
    return 2 * number


@inline
def doubled_twice(number):
    return doubled(doubled(number))


def sixfold(number):
    return doubled(number) + doubled_twice(number)


def test_a_kernel_is_compiled_once_for_callers_of_both_kinds():
    with install_recorder("numba:compile") as recorder:
        assert compiled(sixfold, 0)(7) == 42
    names = [event.data["dispatcher"].py_func.__name__ for _, event in recorder.buffer if event.is_start]
    assert names.count("doubled") == 1


@numba.njit(fastmath=True)
def at_least_ten(count):
    return max(count, 10)


def with_helpers(count):
    def plus_count(number):
        return number + count

    return plus_count(at_least_ten(max(count, 0)))


def test_a_kernel_may_have_an_inner_function_and_call_the_users_own_njit():
    assert compiled(with_helpers, 0)(4) == 10 + 4


def allocating(count):
    return len(np.zeros(count))


def test_numba_is_left_as_it_was_when_a_kernel_is_refused():
    before = BaseFunction.get_call_type
    with pytest.raises(numba.NumbaError):
        compiled(allocating, 0)
    assert BaseFunction.get_call_type is before and numba.njit(allocating)(3) == 3
