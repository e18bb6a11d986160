"""The board as text. White is O, plays from the bottom and gives the points their numbers."""

from board.layout import BAR, OFF, WHITE
from board.match import State
from board.position import Position

WHITE_CHECKER, BLACK_CHECKER = "O", "X"
_HEIGHT = 5


def draw(position: Position) -> str:
    order = 1 if position.turn == WHITE else -1
    white, black = position.sides
    white_pips, black_pips = position.pips[::order]

    def point(number: int, height: int) -> str:
        if white[number]:
            return _cell(white[number], height, WHITE_CHECKER)
        return _cell(black[BAR - number], height, BLACK_CHECKER) or ("." if height == 0 else "")

    def half(points: range, on_bar: int, checker: str, note: str) -> list[str]:
        """Rows from the edge of the board towards its middle."""
        rows = [_row([str(number) for number in points], "", " "), "+" + "-" * 41 + "+"]
        for height in range(_HEIGHT):
            cells = [point(number, height) for number in points]
            rows.append(_row(cells, _cell(on_bar, _HEIGHT - 1 - height, checker), "|"))
        rows[2] += f"  {note}"
        return rows

    black_note = f"{BLACK_CHECKER}  {black_pips} pips, {black[OFF]} off"
    white_note = f"{WHITE_CHECKER}  {white_pips} pips, {white[OFF]} off"
    top = half(range(13, 25), white[BAR], WHITE_CHECKER, black_note)
    bottom = half(range(12, 0, -1), black[BAR], BLACK_CHECKER, white_note)
    rows = [*top, _row([""] * 12, "bar", "|"), *reversed(bottom)]
    return "\n".join(row.rstrip() for row in rows)


def describe_stakes(state: State) -> str:
    """As the player who must decide sees them."""
    rules, me = state.rules, state.decider
    if rules.length:
        away = [rules.length - points for points in state.score]
        score = f"{away[me]}-away, {away[1 - me]}-away" + ", Crawford" * state.is_crawford
    else:
        score = "Money" + ", Jacoby" * rules.jacoby
    owner = {None: "centred", me: "own", 1 - me: "the opponent's"}[state.owner]
    return score if state.is_crawford else f"{score}; cube {state.cube}, {owner}"


def _cell(stack: int, height: int, checker: str) -> str:
    """A stack too tall to draw ends in its count."""
    if height == _HEIGHT - 1 and stack > _HEIGHT:
        return str(stack)
    return checker if stack > height else ""


def _row(cells: list[str], bar: str, edge: str) -> str:
    left, right = ("".join(f"{cell:>2} " for cell in six) for six in (cells[:6], cells[6:]))
    return edge.join(["", left, f"{bar:^3}", right, ""])
