"""Turn what a file says happened into games, forgiving what real records get wrong."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from board.dice import Dice
from board.layout import BAR, HOME, MOVER, OFF, OPPONENT, turned
from board.match import Cube, Game, Pair, Result, Roll, Rules, State
from board.notation import read_play
from board.position import Play, Position
from board.steps import take_step

MAX_NAME = 80


class Entry(NamedTuple):
    """A roll with its play as written, or a cube action."""

    line: int
    colour: int | None  # None where the file's layout does not show it
    action: Dice | Cube
    play: str = ""


@dataclass
class Transcript:
    """One game as a file tells it."""

    line: int
    score: Pair | None = None
    entries: list[Entry] = field(default_factory=list)
    winner: int | None = None
    points: int | None = None  # None if the game is unfinished
    ends_match: bool = False
    setup: State | None = None  # its position, cube and owner
    is_crawford: bool | None = None


def clean_name(name: str, default: str) -> str:
    """Without control characters, which could rewrite a terminal."""
    return (
        " ".join("".join(c if c.isprintable() else " " for c in name).split())[:MAX_NAME] or default
    )


def replay(transcripts: Sequence[Transcript], rules: Rules) -> list[Game]:
    transcripts = [t for t in transcripts if t.entries or t.points or t is transcripts[0]]
    games: list[Game] = []
    for number, transcript in enumerate(transcripts, 1):
        line = transcript.line
        try:
            game = Game([_first_state(transcript, rules, games[-1].state if games else None)])
            for entry in transcript.entries:
                line = entry.line
                _enter(game, entry, is_last=entry is transcript.entries[-1])
            _finish(game, transcript, transcripts[number].score if transcripts[number:] else None)
        except ValueError as error:
            raise ValueError(f"game {number}, line {line}: {error}") from None
        games.append(game)
    return games


def _first_state(transcript: Transcript, rules: Rules, before: State | None) -> State:
    entries, one_away = transcript.entries, rules.length - 1
    score = transcript.score or (before.final_score if before else (0, 0))
    is_crawford = transcript.is_crawford
    if is_crawford is None:
        first_at_one_away = score.count(one_away) == 1 and not (before and one_away in before.score)
        is_crawford = rules.crawford and first_at_one_away
    is_crawford &= all(entry.action != Cube.DOUBLE for entry in entries)
    rules = replace(rules, beavers=rules.beavers or _has_beavers(transcript))
    start = transcript.setup or State(Position.start(entries[0].colour or 0 if entries else 0))
    return replace(start, rules=rules, score=score, is_crawford=is_crawford)


def _has_beavers(transcript: Transcript) -> bool:
    return any(entry.action == Cube.BEAVER for entry in transcript.entries)


def _enter(game: Game, entry: Entry, is_last: bool) -> None:
    state = game.state
    if game.actions[-1:] == [Cube.BEAVER] and isinstance(entry.action, Cube):
        _answer_beaver(game, entry.action)
        return
    if entry.colour not in (None, state.decider) and not state.result:
        position = state.position
        if state.doubled or not position.mover[BAR] or min(position.opponent[1 : HOME + 1]) < 2:
            raise ValueError("this is out of turn: the other player's action is missing")
        # Some programs do not roll for a player who is closed out.
        game.states[-1] = replace(state, position=position.plays((2, 1))[0].result)
    if isinstance(entry.action, Cube):
        game.do(entry.action)
        return
    game.do(Roll(entry.action))
    position = game.state.position
    unplayed = "?" in entry.play or (not entry.play and position.plays(entry.action)[0].steps)
    if not (unplayed and is_last):
        game.do(_play(position, entry.action, entry.play))


def _answer_beaver(game: Game, answer: Cube) -> None:
    """A take changes nothing. A raccoon doubles again, and the cube stays where it is."""
    if answer == Cube.BEAVER:
        game.states[-1] = replace(game.state, cube=2 * game.state.cube)
    elif answer != Cube.TAKE:
        raise ValueError("a beaver can only be taken or raccooned")


def _play(position: Position, dice: Dice, text: str) -> Play:
    """The legal play that was written, or else the illegal one that stood."""
    for spelling in (text, text.replace("*", "")):
        with suppress(ValueError):
            return position.parse_play(dice, spelling)
    board, steps = position.board, []
    for source, target, _ in sorted(read_play(text), reverse=True):
        if not board[MOVER, source] or (OFF < target < BAR and board[OPPONENT, BAR - target] > 1):
            position.parse_play(dice, text)  # raises, with the reason
        steps.append(take_step(board, source, target))
    result = Position.from_board(turned(board))
    # What was left out may be a forced hit, or a choice of hits, rather than an illegal play.
    if any(play.result.opponent == result.opponent for play in position.plays(dice)):
        position.parse_play(dice, text)
    return Play(tuple(steps), result)


def _finish(game: Game, transcript: Transcript, next_score: Pair | None) -> None:
    state, points = game.state, transcript.points
    if state.result:
        if not state.rules.length and points == state.cube:  # Jacoby's rule is often not stated
            game.states[-1] = replace(state, result=Result(state.result.winner, points))
        return
    gains = [new - old for new, old in zip(next_score or state.score, state.score, strict=True)]
    if min(gains) == 0 < max(gains):
        winner, points = gains.index(max(gains)), points or max(gains)
    elif points:
        winner = (
            _infer_winner(state, transcript) if transcript.winner is None else transcript.winner
        )
    else:
        return
    game.do(Result(winner, min(points, 3 * state.cube)))


def _infer_winner(state: State, transcript: Transcript) -> int:
    """Who was resigned to, where the file has lost its columns."""
    if state.dice or state.doubled:  # the player who stopped short of a decision
        return 1 - state.decider
    reach = [c for c in range(2) if state.score[c] + (transcript.points or 0) >= state.rules.length]
    if transcript.ends_match and len(reach) == 1:
        return reach[0]
    pips = state.position.pips
    if 2 * min(pips) < max(pips):  # nobody resigns from that far ahead
        return state.turn if pips[0] < pips[1] else 1 - state.turn
    raise ValueError("the game was resigned, but its columns are lost, so the winner is unclear")
