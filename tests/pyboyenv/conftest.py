from pathlib import Path

import pytest

from pyboyenv import CAVES, STAR_CATCH


@pytest.fixture(scope="session")
def roms():
    """Caves, and Star Catch and its variants, which all keep the score and the rest at the same addresses."""
    return {
        "plain": STAR_CATCH,
        "caves": CAVES,
        **{path.stem: path for path in (Path(__file__).parent / "roms").iterdir()},
    }


@pytest.fixture
def patched(tmp_path):
    """Makes a ROM from Star Catch with other bytes at some addresses, and a header checksum to match."""

    def make(changes, size=0):
        data = bytearray(STAR_CATCH.read_bytes().ljust(size, b"\0"))
        for address, values in changes.items():
            data[address : address + len(values)] = values
        data[0x14D] = -sum(byte + 1 for byte in data[0x134:0x14D]) % 256
        (tmp_path / "patched.gb").write_bytes(data)
        return tmp_path / "patched.gb"

    return make
