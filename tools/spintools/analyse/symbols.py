"""Turns the places of code in a trace into functions and lines of source, through binutils."""

import bisect
import contextlib
import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from spintools.build.toolchain import Toolchain
from spintools.system.console import as_text
from spintools.system.processes import answer, capture

# As in trace/stream.h.
_OFFSET_BITS = 40

# A hacker wants to see who took the lock or copied the bytes, and not how that or any inline function is done.
_PRIMITIVE_FILE = re.compile(r"(\.h|/(atomics|s_lock|spin|lwlock)\.c)$")
_PRIMITIVE_FUNCTION = re.compile(r"LWLock|s_lock$|LockBufHdr$|BufferLock(Attempt|Acquire)$|__aarch64_")

# On Arm, the linker diverts instructions at some addresses round a CPU's erratum, whose number is the symbol.
_LINKERS_STUB = re.compile(r"^e\d{6}$")


@dataclass(frozen=True)
class Frame:
    function: str
    file: str = ""  # these two are missing without debug information
    line: int = 0

    def source(self) -> str:
        return f"{Path(self.file).name}:{self.line}" if self.file else ""

    def code(self) -> str:
        with contextlib.suppress(OSError, IndexError):
            return " ".join(_lines_of(self.file)[self.line - 1].split()) if self.file and self.line else ""
        return ""


@functools.cache
def _lines_of(file: str) -> list[str]:
    return as_text(Path(file).read_bytes()).split("\n")


@functools.cache
def _functions_of(file: Path, nm: str) -> list[tuple[int, int, str]]:
    """Each with its start and its end.  The parts that the compiler splits off belong to their function."""
    listing = b"".join(capture([nm, "--print-size", "--defined-only", *more, file]).stdout for more in ([], ["-D"]))
    found = re.findall(r"(?m)^(\w+) (\w+) [tTwWiD] (\w+)", as_text(listing))
    named = (
        (int(start, 16), int(size, 16), _LINKERS_STUB.sub("(a stub of the linker)", name))
        for start, size, name in found
    )
    return sorted({(start, start + size, name) for start, size, name in named})


class Symbols:
    def __init__(self, files: dict[int, Path], toolchain: Toolchain) -> None:
        """ "files" go by the places at which they start."""
        self._files = {start >> _OFFSET_BITS: file for start, file in files.items()}
        self._toolchain = toolchain
        self._frames: dict[int, list[Frame]] = {}

    def _locate(self, place: int) -> tuple[Path, int]:
        return self._files.get(place >> _OFFSET_BITS, Path("unknown code")), place % (1 << _OFFSET_BITS)

    def server(self) -> Optional[Path]:
        return next((file for file in self._files.values() if file.name == "postgres"), None)

    def is_in_c_library(self, place: int) -> bool:
        return self._locate(place)[0].name.startswith(("libc.", "libc-"))

    def function_at(self, place: int) -> str:
        """A stripped file has no names for its static functions, so these go by the file's."""
        file, offset = self._locate(place)
        functions = _functions_of(file, self._toolchain.tool("nm"))
        before = bisect.bisect(functions, (offset + 1,)) - 1
        return functions[before][2] if before >= 0 and offset < functions[before][1] else f"({file.name})"

    def look_up(self, places: Iterable[int]) -> None:
        """Must come before frames_at().  It reads each file once for all its places."""
        wanted = sorted(set(places) - self._frames.keys() - {0})
        for number, file in self._files.items():
            own = [place for place in wanted if place >> _OFFSET_BITS == number]
            if own and file.exists():
                offsets = "".join(f"{self._locate(place)[1]:#x}\n" for place in own).encode()
                listing = as_text(answer([self._toolchain.tool("addr2line"), "-afi", "-e", file], offsets))
                for place, text in zip(own, re.split(r"(?m)^0x\w+\n", listing)[1:]):
                    found = re.findall(r"(\w+).*\n(/.*):(\d+).*\n", text)
                    self._frames[place] = [Frame(function, path, int(line)) for function, path, line in found]

    def frames_at(self, place: int) -> list[Frame]:
        """The function, and those into which it is inlined."""
        return self._frames.get(place) or [Frame(self.function_at(place))]

    def telling_frame(self, site: Sequence[int]) -> Frame:
        """Of an instruction and its callers, the innermost that is neither a primitive nor the C library."""
        places = [place for place in site if place and not self.is_in_c_library(place)]
        frames = [frame for place in places for frame in self.frames_at(place)]
        for frame in frames:
            if not (_PRIMITIVE_FILE.search(frame.file) or _PRIMITIVE_FUNCTION.match(frame.function)):
                return frame
        return frames[-1] if frames else Frame("")
