"""Jellyfish match files. There is no standard, so cells are found by how they begin."""

import re
from collections.abc import Iterator
from itertools import batched, pairwise

from board.dice import parse_dice
from board.layout import BLACK, WHITE
from board.match import Cube, Game, Match, Roll, Rules
from board.position import Play, Position
from board.records.replay import Entry, Transcript, clean_name, replay

MAX_LINE = 1000
_RIGHT_COLUMN = 20  # a cell that stands alone and starts past it is the right player's
_CUBE_WORDS = {
    "doubles": Cube.DOUBLE,
    "redoubles": Cube.DOUBLE,
    "takes": Cube.TAKE,
    "accepts": Cube.TAKE,
    "drops": Cube.PASS,
    "passes": Cube.PASS,
    "rejects": Cube.PASS,
    "beavers": Cube.BEAVER,
    "raccoons": Cube.BEAVER,
}
_TAG = re.compile(r';\s*\[([^"]*)"(.*)"\s*\]')
_LENGTH = re.compile(r"(\d+)[\s-]*(?:points?|pt)\s+match|(?:unlimited|money)\s+\w+", re.IGNORECASE)
_GAME = re.compile(r"game\s*\d+:?", re.IGNORECASE)
_SCORES = re.compile(r"(.*?)\s*:\s*(\d+)\s+(.*?)\s*:\s*(\d+)")
_ROW = re.compile(r"(?<![\d(])\d+\)")
_OPENER = re.compile(
    rf"(?<![\w/])(?:\d\d\s*:|(?:{'|'.join(_CUBE_WORDS)}|wins|losses|loses|resign\w*)\b)",
    re.IGNORECASE,
)


def read_mat(text: str) -> Match:
    tags: dict[str, str] = {}
    transcripts: list[Transcript] = []
    names, length = ("White", "Black"), None
    for number, raw in enumerate(text.splitlines(), 1):
        line = raw.strip()
        try:
            if len(line) > MAX_LINE:
                raise ValueError(f"a line has at most {MAX_LINE} characters")
            if tag := _TAG.match(line):
                tags[tag[1].strip().lower()] = tag[2]
            elif re.match(r"(?i);\s*set\s*pos", line):
                raise ValueError("positions that are set up by hand are not supported")
            elif not line or line[0] in ";#":
                continue
            elif _GAME.fullmatch(line):
                transcripts.append(Transcript(number))
            elif not transcripts:  # anything else above the first game is a title
                length = int(found[1] or 0) if (found := _LENGTH.match(line)) else length
            elif (
                not transcripts[-1].score
                and not _ROW.match(line)
                and (s := _SCORES.fullmatch(line))
            ):
                names = clean_name(s[1], "White"), clean_name(s[3], "Black")
                transcripts[-1].score = int(s[2]), int(s[4])
            elif _LENGTH.match(line):
                raise ValueError("a second match begins here: save each in a file of its own")
            else:
                _read_line(transcripts[-1], number, raw)
        except ValueError as error:
            where = f"game {len(transcripts)}, line {number}" if transcripts else f"line {number}"
            raise ValueError(f"{where}: {error}") from None
    if not transcripts:
        raise ValueError("it is not a match file: there is no line `Game 1`, and no SGF")
    if length is None:
        raise ValueError("it does not give its length, as in `7 point match`; 0 is money play")
    return Match(names, replay(transcripts, _rules(length, tags)), tags)


def _rules(length: int, tags: dict[str, str]) -> Rules:
    if tags.get("variation", "backgammon").lower() not in ("backgammon", "standard", ""):
        raise ValueError(f"it is {tags['variation'][:40]!r}, and only backgammon is supported")
    on = {name: value.lower() in ("on", "yes", "true") for name, value in tags.items()}
    if length:
        return Rules(length, crawford=on.get("crawford", True))
    return Rules(jacoby=on.get("jacoby", False), beavers=on.get("beaver", False))


def _read_line(transcript: Transcript, number: int, line: str) -> None:
    for colour, word, rest in _cells(line):
        entries = transcript.entries
        if len(entries) == 1 and entries[0].colour is None:  # alone in row 1, and the game went on
            entries[0] = entries[0]._replace(colour=BLACK)
        if word in _CUBE_WORDS:
            entries.append(Entry(number, colour, _CUBE_WORDS[word]))
        elif word == "wins":
            if not (points := re.match(r"\d+", rest)):
                raise ValueError("`Wins` lacks its points")
            transcript.points, transcript.ends_match = int(points[0]), "match" in rest.lower()
            transcript.winner = transcript.winner if colour is None else colour
        elif word in ("losses", "loses"):
            transcript.winner = WHITE  # unless `Wins` follows in the same row, as its right cell
        elif word[0].isdigit() and not word.startswith("00"):
            play = re.sub(r"(?i)\b0/0\b|can\W?(no)?t\s+move|no\s+move", "", rest).strip()
            entries.append(Entry(number, colour, parse_dice(word[:2]), play))


def _cells(line: str) -> Iterator[tuple[int | None, str, str]]:
    """Each cell's player, if the layout shows it, its first word, and the rest."""
    wide = line.expandtabs()
    # One site glues a row to the row before it, so a line may hold several.
    cuts = [0, *(row.start() for row in _ROW.finditer(wide)), len(wide)]
    for start, stop in pairwise(cuts):
        openers = list(_OPENER.finditer(wide, start, stop))
        ends = [*(opener.start() for opener in openers), stop]
        if stray := _ROW.sub("", wide[start : ends[0]]).strip():
            raise ValueError(f"cannot read {stray[:40]!r}")
        for index, opener in enumerate(openers):
            if len(openers) > 1:
                colour: int | None = min(index, BLACK)
            elif opener.start() - start > _RIGHT_COLUMN:
                colour = BLACK
            else:  # a tab may stand for a whole empty cell
                colour = None if "\t" in line or not line.startswith(" ") else WHITE
            yield colour, opener[0].lower(), wide[opener.end() : ends[index + 1]].strip()


def write_mat(match: Match) -> str:
    rules, flag = match.state.rules, {True: "On", False: "Off"}
    tags = {name.title(): value for name, value in match.tags.items()}
    tags |= {"Player 1": match.names[WHITE], "Player 2": match.names[BLACK]}
    if rules.length:
        tags["Crawford"] = flag[rules.crawford]
    else:
        tags |= {"Jacoby": flag[rules.jacoby], "Beaver": flag[rules.beavers]}
    lines = [f'; [{name} "{value}"]' for name, value in tags.items()]
    lines += ["", f" {rules.length} point match"]
    for number, game in enumerate(match.games, 1):
        names = (name.replace(":", " ") for name in match.names)
        left, right = (f"{n} : {points}" for n, points in zip(names, game.state.score, strict=True))
        lines += ["", f" Game {number}", f" {left:37} {right}"]
        rows = batched(_written_cells(game), 2, strict=False)
        lines += [
            f"{n:3}) {row[0]:33} {''.join(row[1:])}".rstrip() for n, row in enumerate(rows, 1)
        ]
        if result := game.state.result:
            won = f"Wins {result.points} point{'s' * (result.points > 1)}"
            lines.append(" " * (40 if result.winner else 6) + won)
    return "\n".join(lines) + "\n"


def _written_cells(game: Game) -> list[str]:
    """Left and right in turn, with an empty cell where a player has no action."""
    if game.states[0].position != Position.start(game.states[0].turn):
        raise ValueError("a game from a set-up position can be saved only as SGF")
    cells: list[str] = []
    for state, action in game.history():
        if isinstance(action, Roll | Cube) and len(cells) % 2 != state.decider:
            cells.append("")
        match action:
            case Roll((die1, die2)):
                cells.append(f"{die1}{die2}:")
            case Play(steps):
                cells[-1] += "".join(f" {s.source}/{s.target}{'*' * s.hit}" for s in steps)
            case Cube.DOUBLE:
                cells.append(f" Doubles => {2 * state.cube}")
            case Cube.BEAVER:
                cells.append(f" Beavers => {4 * state.cube}")
            case Cube.TAKE | Cube.PASS:
                cells.append(" Takes" if action == Cube.TAKE else " Drops")
    if game.state.dice:
        cells[-1] += " ????"
    return cells
