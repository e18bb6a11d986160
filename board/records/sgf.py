"""SGF for backgammon, GM[6]. W is White, the left column of a .mat."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from board.dice import parse_dice
from board.layout import BAR, BLACK, OFF, WHITE
from board.match import Cube, Game, Match, Result, Roll, Rules, State
from board.position import Play, Position
from board.records.replay import Entry, Transcript, clean_name, replay

type Node = dict[str, list[str]]

_TOKEN = re.compile(r"\s*+(?:([();])|([A-Za-z]++)|\[((?:[^\]\\]++|\\.)*+)\])", re.DOTALL)
_CUBE_WORDS = {"double": Cube.DOUBLE, "take": Cube.TAKE, "drop": Cube.PASS}
_COLOURS = "WB"
# The letter of each place, from off to the bar. The points' letters are fixed to the board.
_LETTERS = ("zabcdefghijklmnopqrstuvwxy", "zxwvutsrqponmlkjihgfedcbay")


def read_sgf(text: str) -> Match:
    transcripts: list[Transcript] = []
    names, rules = ["White", "Black"], Rules()
    for line, is_root, node in _nodes(text):
        try:
            if is_root:
                transcripts.append(Transcript(line))
                rules = _read_root(node, transcripts[-1], rules)
                for colour, key in enumerate(("PW", "PB")):
                    names[colour] = clean_name(_value(node, key), names[colour])
            _read_setup(node, transcripts[-1])
            _read_moves(node, transcripts[-1], line)
        except ValueError as error:
            raise ValueError(f"game {len(transcripts)}, line {line}: {error}") from None
    return Match((names[WHITE], names[BLACK]), replay(transcripts, rules))


def _nodes(text: str) -> Iterator[tuple[int, bool, Node]]:
    """The nodes of each game's main line, with their line numbers and whether they begin a game."""
    start = re.search(r"\(\s*;", text)
    at = start.start() if start else 0
    line, depth, games, on_main_line, is_root = text.count("\n", 0, at) + 1, 0, 0, True, True
    node: Node | None = None
    values: list[str] = []
    node_line = line
    while token := _TOKEN.match(text, at):
        mark, name, value = token.groups()
        at, line = token.end(), line + token[0].count("\n")
        if mark and node is not None:
            yield node_line, is_root, node
            node, is_root = None, False
        if mark == "(" and (depth := depth + 1) == 1:
            games, on_main_line, is_root = games + 1, True, True
        elif mark == ")":
            depth, on_main_line = depth - 1, False
        elif mark == ";" and on_main_line:
            node, node_line = {}, line
        elif name:
            values = (node if node is not None else {}).setdefault(name.upper(), [])
        elif value is not None:
            values.append(re.sub(r"\\(.)", r"\1", value, flags=re.DOTALL))
    if depth or "(" in text[at:]:
        raise ValueError(f"game {games}, line {line}: the SGF is cut short or malformed here")


def _value(node: Node, key: str) -> str:
    return next(iter(node.get(key, [])), "").strip()


def _read_root(node: Node, transcript: Transcript, rules: Rules) -> Rules:
    if _value(node, "GM") != "6":
        raise ValueError("this SGF is not backgammon, GM[6]")
    pairs = (
        re.fullmatch(r"\s*(\w+)\s*:\s*(\d{1,9})\s*", item.lower()) for item in node.get("MI", [])
    )
    info = {pair[1]: int(pair[2]) for pair in pairs if pair}
    named = set(_value(node, "RU").lower().split(":"))
    if variants := {name for name in named if "gammon" in name} - {"backgammon"}:
        raise ValueError(f"it is {min(variants)[:40]!r}, and only backgammon is supported")
    if "ws" in info or "bs" in info:
        transcript.score = info.get("ws", 0), info.get("bs", 0)
    transcript.is_crawford = True if "crawfordgame" in named else None
    if result := re.match(r"([WB])\+(\d{1,9})", _value(node, "RE").upper()):
        transcript.winner, transcript.points = _COLOURS.index(result[1]), int(result[2])
    length = info.get("length", rules.length)
    return Rules(length) if length else Rules(jacoby="jacoby" in named)


def _read_setup(node: Node, transcript: Transcript) -> None:
    if not node.keys() & {"AE", "AW", "AB", "PL", "CV", "CP"}:
        return
    if transcript.entries:
        if node.keys() & {"AE", "AW", "AB", "CV", "CP"}:
            raise ValueError("a position that is edited in the middle of a game is not supported")
        return
    state = transcript.setup or State()
    sides = [Counter(dict(enumerate(side[1:], 1))) for side in state.position.sides]
    for colour, key in enumerate(("AW", "AB")):
        sides[colour] = Counter() if "AE" in node else sides[colour]
        sides[colour].update(filter(None, (_place(colour, letter) for letter in node.get(key, []))))
    turn = {"W": WHITE, "B": BLACK}.get(_value(node, "PL").upper(), state.turn)
    owners = {"w": WHITE, "b": BLACK, "c": None, "n": None}
    transcript.setup = replace(
        state,
        position=Position.from_points(sides[turn], sides[1 - turn], turn),
        cube=int(_value(node, "CV")) if _value(node, "CV").isdigit() else state.cube,
        owner=owners.get(_value(node, "CP").lower(), state.owner),
    )


def _read_moves(node: Node, transcript: Transcript, line: int) -> None:
    entries = transcript.entries
    for colour, key in enumerate(_COLOURS):
        if key not in node:
            continue
        move = _value(node, key).lower()
        if move in _CUBE_WORDS:
            redoubles = (
                move == "double" and entries and entries[-1].action in (Cube.DOUBLE, Cube.BEAVER)
            )
            entries.append(Entry(line, colour, Cube.BEAVER if redoubles else _CUBE_WORDS[move]))
        elif move.startswith(("resign", "accept", "reject")):
            continue  # the root's RE says how the game ended
        elif len(move) % 2 == 0:
            play = " ".join(str(_place(colour, letter)) for letter in move[2:])
            entries.append(Entry(line, colour, parse_dice(move[:2]), play))
        else:
            raise ValueError(f"cannot read the move {move[:40]!r}")


def _place(colour: int, letter: str) -> int:
    if len(letter) != 1 or letter.lower() not in _LETTERS[colour]:
        raise ValueError(f"{letter[:40]!r} is not a point")
    return _LETTERS[colour].index(letter.lower())


def write_sgf(match: Match) -> str:
    white, black = (re.sub(r"([\]\\])", r"\\\1", name) for name in match.names)
    trees = []
    for number, game in enumerate(match.games):
        state = game.states[0]
        (white_score, black_score), rules = state.score, state.rules
        named = {
            "Crawford": rules.length and rules.crawford,
            "CrawfordGame": state.is_crawford,
            "Jacoby": rules.jacoby,
        }
        root = (
            f"FF[4]GM[6]CA[UTF-8]AP[tdgammon:1]MI[length:{rules.length}][game:{number}]"
            f"[ws:{white_score}][bs:{black_score}]PW[{white}]PB[{black}]"
        )
        if any(named.values()):
            root += f"RU[{':'.join(name for name, on in named.items() if on)}]"
        if result := game.state.result:
            resigned = "R" * isinstance(game.actions[-1], Result)
            root += f"RE[{_COLOURS[result.winner]}+{result.points}{resigned}]"
        trees.append("(;" + "\n;".join([root, *_setup_node(state), *_move_nodes(game)]) + ")\n")
    return "".join(trees)


def _setup_node(state: State) -> list[str]:
    if state.position == Position.start(state.turn) and state.cube == 1:
        return []
    white, black = (
        "".join(f"[{_LETTERS[colour][place]}]" * side[place] for place in range(OFF + 1, BAR + 1))
        for colour, side in enumerate(state.position.sides)
    )
    owner = "c" if state.owner is None else _COLOURS[state.owner].lower()
    return [
        f"PL[{_COLOURS[state.turn]}]AE[a:y]AW{white}AB{black}",
        f"CV[{state.cube}]",
        f"CP[{owner}]",
    ]


def _move_nodes(game: Game) -> list[str]:
    nodes = []
    for state, action in game.history():
        player, letters = _COLOURS[state.decider], _LETTERS[state.decider]
        match action:
            case Roll((die1, die2)):
                nodes.append(f"{player}[{die1}{die2}]")
            case Play(steps):
                path = "".join(letters[step.source] + letters[step.target] for step in steps)
                nodes[-1] = f"{nodes[-1][:-1]}{path}]"
            case Cube.BEAVER:
                nodes += [f"{player}[double]", f"{_COLOURS[state.turn]}[take]"]
            case Cube():
                nodes.append(f"{player}[{'drop' if action == Cube.PASS else action.value}]")
    return nodes
