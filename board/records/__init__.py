"""Match files: Jellyfish text (.mat, .txt) and SGF."""

import re
from pathlib import Path

from charset_normalizer import from_bytes

from board.match import Match
from board.records.mat import read_mat, write_mat
from board.records.sgf import read_sgf, write_sgf

MAX_BYTES = 8 * 2**20


def read_match(path: Path) -> Match:
    with path.open("rb") as file:
        return parse_match(file.read(MAX_BYTES + 1))


def parse_match(content: bytes) -> Match:
    """The format is told from the content. A ValueError names the game and the line."""
    if len(content) > MAX_BYTES:
        raise ValueError("it is too large: a match file has at most 8 MiB")
    encodings = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
    text = "\n".join(
        str(from_bytes(content, cp_isolation=encodings, threshold=1).best() or "").splitlines()
    )
    return read_sgf(text) if re.search(r"\(\s*;\s*[A-Za-z]+\s*\[", text) else read_mat(text)


def write_match(match: Match, path: Path) -> bytes:
    """The content for a file of that name."""
    if path.suffix.lower() not in (".mat", ".txt", ".sgf"):
        raise ValueError(f"{path} must end in .mat, .txt or .sgf")
    return (write_sgf if path.suffix.lower() == ".sgf" else write_mat)(match).encode()
