"""The bytes of the states that PyBoy's releases have written, as far as its own loader does not take them."""

from collections.abc import Iterator

from pyboyenv.rom import Rom

LATEST = 29  # the version that PyBoy 2.8 writes
_DISPLAY_END = 8405  # in version 8, where the display's last counter ends
_ADDED_BEFORE_IT = {11: 720, 12: 16, 13: 3, 16: 2, 17: 1, 19: 13}  # by later versions, in bytes
_DOWNGRADED = -30  # from that end: whether a Color draws as the original does, and so saves no colours
_COLOR_TRANSFER, _COLOR_DISPLAY = 10, 8329  # what a Color adds before that end, and after it
_SAMPLES = 800  # in a frame at 48 kHz, as PyBoy 2.7 counted them. PyBoy 2.8 adapts such a state to its own rate.
_SAMPLES_NOW = 804


def is_color(state: bytes) -> bool | None:
    """Whether a Game Boy Color saved it, as `cgb=` may force for any cartridge. None if it is no state."""
    if len(state) < _DISPLAY_END or state[0] > LATEST:
        return None
    version = state[0]
    return version >= 8 and {0: False, 1: True}.get(state[5 if version >= 16 else 4])


def readings(state: bytes, rom: Rom) -> Iterator[bytes]:
    """What the state may be in the form that PyBoy 2.8 reads, which expects bytes that older releases did not write."""
    if is_color(state) is None:
        return
    version = state[0]
    if version == 5:
        state = _with_registers(state)
    if rom.color and version == 8:
        state = state[:10] + state[11:]  # a second copy of HDMA5
    display_end = _DISPLAY_END + _COLOR_TRANSFER * rom.color
    display_end += sum(size for since, size in _ADDED_BEFORE_IT.items() if version >= since)
    downgraded = version >= 17 and any(state[display_end + _DOWNGRADED :][:1])
    sound = display_end + (version >= 16) + _COLOR_DISPLAY * (rom.color and not downgraded)
    if version >= 14:
        state = _at_our_sample_rate(state, sound)
    missing = {}  # by their places
    if 8 <= version <= 15:
        missing[display_end] = bytes(1)  # stat_transition
    if rom.has_mbc5 and version <= 15:
        joypad_and_serial = 2 * (version >= 7) + 36 * (version >= 15)
        missing[len(state) - joypad_and_serial] = bytes([1, 0] if rom.rumbles else [0])  # the rumble motor
    if version not in (14, 15):
        yield _with_bytes(state, missing)
        return
    volume = sound + 1693
    for channels, more in ((volume + 1, {}), (volume, {volume: b"\x77"})):  # 2.7 added NR50, under the same version.
        sweep_and_wave = {channels + 68: bytes(9), channels + 189: bytes(1), channels + 197: bytes(1)}
        yield _with_bytes(state, missing | more | sweep_and_wave)


def _with_registers(state: bytes) -> bytes:
    """PyBoy 2.8 looks for the enabled interrupts in the processor, and for STAT, LY and LYC in the display."""
    processor_end, palettes_end, enabled = 17, 8373, 17640
    without = state[:enabled] + state[enabled + 1 :]
    return _with_bytes(without, {processor_end: state[enabled : enabled + 1], palettes_end: bytes(3)})


def _at_our_sample_rate(state: bytes, sound: int) -> bytes:
    """The sound begins with a place in the buffer, the samples in a frame, the cycles of a sample, and the buffer."""
    samples = int.from_bytes(state[sound + 8 : sound + 16], "little")
    if samples in (_SAMPLES, _SAMPLES_NOW):
        return state
    cycles = state[sound + 16 : sound + 24]
    silence = bytes(8) + _SAMPLES.to_bytes(8, "little") + cycles + bytes(2 * (_SAMPLES + 1))
    return state[:sound] + silence + state[sound + 24 + 2 * (samples + 1) :]


def _with_bytes(state: bytes, missing: dict[int, bytes]) -> bytes:
    for place in sorted(missing, reverse=True):
        state = state[:place] + missing[place] + state[place:]
    return state


def misfit(state: bytes, rom: Rom) -> str:
    """Why no reading of it loads."""
    version, color = state[0] if state else LATEST, is_color(state)
    if version > LATEST:
        return f"it is not a state, or a newer PyBoy saved it: it has version {version}, and {LATEST} is read"
    if color not in (None, rom.color):
        return f"it was saved {_mode(color)}, and this environment runs {_mode(rom.color)}, as its first start does"
    reasons = "it is cut short, is not a state, or is of another kind of cartridge"
    if version < LATEST:
        return f"{reasons}; or the cause is its version, {version}, from an older PyBoy: this one's is {LATEST}"
    return reasons


def _mode(color: bool | None) -> str:
    return f"{'in' if color else 'outside'} Game Boy Color mode (cgb={color})"
