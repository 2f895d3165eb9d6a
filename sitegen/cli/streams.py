"""Standard output and error that never stop a command."""

import errno
import io
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_READER_IS_GONE = (errno.EPIPE, errno.EIO, errno.EBADF)  # a closed pipe, terminal or descriptor


class _Descriptor(io.FileIO):
    """Drops what it is given once nobody reads, so that `build | head -1` still finishes the build."""

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in _READER_IS_GONE:
                raise
            return memoryview(data).nbytes


def protect_streams() -> None:
    """A character that the stream's encoding lacks is written as an escape, such as `\\uc8fc`."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # else the next file to be opened would get its descriptor
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: PTH123, SIM115
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if isinstance(getattr(stream.buffer, "raw", stream.buffer), io.FileIO):  # not a Windows console
            buffer = io.BufferedWriter(_Descriptor(stream.fileno(), "w", closefd=False))
            setattr(sys, f"__{name}__", stream)  # freeing it would close the descriptor
            setattr(
                sys, name, io.TextIOWrapper(buffer, stream.encoding, "backslashreplace", line_buffering=True)
            )
