"""Blocks that a cluster's worker reads for itself, which is far quicker than sending them."""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from simcore.cluster import NotVisible
from simcore.corpus.tokens import Block


class BlockOnDisk(NamedTuple):
    path: Path
    start: int
    size: int
    checksum: int
    file: str  # its name in messages
    first_line: int

    def read(self) -> Block:
        """Return the block. Another machine may have no file at this path, or a different one."""
        with suppress(OSError), self.path.open("rb") as stream:
            stream.seek(self.start)
            data = stream.read(self.size)
            if zlib.crc32(data) == self.checksum:
                return Block(data, self.file, self.first_line)
        raise NotVisible(self.path)


def on_disk(block: Block) -> Block | BlockOnDisk:
    """Return where the block can be read, or the block itself if no file has its bytes."""
    if block.place is None:
        return block
    checksum = zlib.crc32(block.data)
    return BlockOnDisk(*block.place, len(block.data), checksum, block.file, block.first_line)
