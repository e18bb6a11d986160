"""Positions with their cube, score and dice: XGIDs, and GNU `Position:Match` IDs.

White is XG's bottom player and gnubg's player 1.
"""

import base64
import re

from board.dice import Dice, parse_dice
from board.layout import BAR, BLACK, CHECKERS, WHITE
from board.match import Rules, State
from board.position import Position

MAX_CHARACTERS = 200

_XGID = re.compile(
    r"(?P<board>[-A-Oa-o]{26}):(?P<cube>\d\d?):(?P<owner>-1|0|1):(?P<turn>-1|1)"
    r":(?P<dice>00|[1-6]{2}|[DdBbRr]):(?P<white>\d+):(?P<black>\d+):(?P<rule>[0-3])"
    r":(?P<length>\d+)(?::\d*)?"
)
_LABELS = re.compile(r"xgid[=:]?|(gnubg|gnubackgammon|gnu)?(position)?id[=:]", re.IGNORECASE)
_MATCH_FIELDS = {
    "cube": 4,
    "owner": 2,
    "turn": 1,
    "crawford": 1,
    "stage": 3,
    "decider": 1,
    "doubled": 1,
    "resigned": 2,
    "die1": 3,
    "die2": 3,
    "length": 15,
    "black": 15,
    "white": 15,
    "no_jacoby": 1,
}  # and their widths in bits, from the lowest
_CENTRED, _PLAYING = 3, 1


def read_state(text: str) -> State | Position:
    """Read an ID as people paste it. A bare Position ID has no stakes, and gives a Position."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"an ID has at most {MAX_CHARACTERS} characters")
    tidy = re.sub(r"""[\s"'`“”‘’]""", "", text).replace("–", "-").replace("−", "-")  # noqa: RUF001
    tidy = _LABELS.sub("", re.sub(r"(?i)matchid[=:]", ":", tidy))
    if tidy.count(":") > 1 or "xgid" in text.lower():
        return _read_xgid(tidy)
    parts = (
        tidy.split(":") if ":" in tidy else [tidy[:14], tidy[14:]] if len(tidy) == 26 else [tidy]
    )
    match sorted(parts, key=len):
        case [match_id, position_id]:
            return _read_gnu_id(position_id, match_id)
    return Position.from_id(tidy)


def write_xgid(state: State) -> str:
    white, black = state.position.sides
    points = [white[point] - black[BAR - point] for point in range(1, BAR)]
    stacks = [-black[BAR], *points, white[BAR]]
    board = "".join(chr((64 if n > 0 else 96) + abs(n)) if n else "-" for n in stacks)
    sign, rules = {WHITE: 1, None: 0, BLACK: -1}, state.rules
    dice = "D" if state.doubled else "".join(map(str, state.dice or (0, 0)))
    rule = int(state.is_crawford) if rules.length else rules.jacoby + 2 * rules.beavers
    doublings = state.cube.bit_length() - 1
    fields = doublings, sign[state.owner], sign[state.turn], dice, *state.score, rule, rules.length
    return f"XGID={board}:{':'.join(map(str, fields))}:{max(doublings, 10)}"


def write_gnu_id(state: State) -> str:
    die1, die2 = state.dice or (0, 0)
    white, black = (min(points, 2**15 - 1) for points in state.score)
    owner = _CENTRED if state.owner is None else 1 - state.owner
    values = (
        *(state.cube.bit_length() - 1, owner, 1 - state.turn, state.is_crawford, _PLAYING),
        *(1 - state.decider, state.doubled, 0, die1, die2, state.rules.length, black, white),
        not state.rules.jacoby,
    )
    number = 0
    for value, bits in reversed(list(zip(values, _MATCH_FIELDS.values(), strict=True))):
        number = number << bits | value
    return f"{state.position.id}:{base64.b64encode(number.to_bytes(9, 'little')).decode()}"


def _read_xgid(text: str) -> State:
    if not (found := _XGID.fullmatch(text)):
        raise ValueError(
            f"{text!r} is not an XGID: expected one like"
            " XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10"
        )
    if found["dice"].upper() in ("B", "R"):
        raise ValueError("an XGID in the middle of a beaver is not supported")
    stacks = [0 if c == "-" else ord(c) % 32 * (1 if c.isupper() else -1) for c in found["board"]]
    if stacks[0] > 0 or stacks[BAR] < 0:
        raise ValueError("impossible position: a checker is on the other player's bar")
    white = {place: n for place, n in enumerate(stacks) if n > 0}
    black = {BAR - place: -n for place, n in enumerate(stacks) if n < 0}
    if max(sum(white.values()), sum(black.values())) > CHECKERS:
        raise ValueError(f"impossible position: a player has more than {CHECKERS} checkers")
    colour = {"1": WHITE, "0": None, "-1": BLACK}
    sides = (white, black, WHITE) if found["turn"] == "1" else (black, white, BLACK)
    length, rule = int(found["length"]), int(found["rule"])
    return State(
        Position.from_points(*sides),
        Rules(length) if length else Rules(jacoby=bool(rule & 1), beavers=bool(rule & 2)),
        score=(int(found["white"]), int(found["black"])),
        is_crawford=bool(length and rule & 1),
        cube=2 ** int(found["cube"]),
        owner=colour[found["owner"]],
        dice=parse_dice(found["dice"]) if found["dice"][0] in "123456" else None,
        doubled=found["dice"].upper() == "D",
    )


def _read_gnu_id(position_id: str, match_id: str) -> State:
    if not re.fullmatch(r"[A-Za-z0-9+/]{12}", match_id):
        raise ValueError(f"{match_id!r} is not a Match ID: expected 12 letters, digits, + or /")
    number, fields = int.from_bytes(base64.b64decode(match_id), "little"), {}
    for name, bits in _MATCH_FIELDS.items():
        number, fields[name] = divmod(number, 1 << bits)
    if fields["stage"] > _PLAYING:
        raise ValueError(f"the game is over in {match_id}")
    dice: Dice = fields["die1"], fields["die2"]
    length = fields["length"]
    return State(
        Position.from_id(position_id, 1 - fields["turn"]),
        Rules(length) if length else Rules(jacoby=not fields["no_jacoby"]),
        score=(fields["white"], fields["black"]),
        is_crawford=bool(length and fields["crawford"]),
        cube=2 ** fields["cube"],
        owner=1 - fields["owner"] if fields["owner"] < 2 else None,
        dice=parse_dice(f"{dice[0]}{dice[1]}") if any(dice) else None,
        doubled=bool(fields["doubled"]),
    )
