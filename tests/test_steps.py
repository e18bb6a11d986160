from hypothesis import given
from support import dice, positions

from board.steps import step_graph, take_step
from tdgammon import Position


def ways(graph, node=-1):
    if not graph[node]:
        yield ()
    for step, _, child in graph[node]:
        yield from ((step, *rest) for rest in ways(graph, child))


@given(positions(), dice)
def test_the_ways_through_the_graph_are_the_legal_plays(position, roll):
    graph, results = step_graph(position.board, roll), set()
    boards = {len(graph) - 1: position.board}
    for node in reversed(range(len(graph))):
        for step, die, child in graph[node]:
            taken = take_step(after := boards[node].copy(), step.source, step.target)
            assert (taken, step.target) == (step, max(step.source - die, 0))
            assert (boards.setdefault(child, after) == after).all()
        if not graph[node]:
            results.add(Position.from_board(boards[node][::-1]))
    assert results == {play.result for play in position.plays(roll)}


def test_steps_come_in_either_order():
    found = {tuple(s[:2] for s in way) for way in ways(step_graph(Position.start().board, (3, 1)))}
    assert {((8, 5), (6, 5)), ((6, 5), (8, 5)), ((24, 23), (23, 20))} <= found


def test_a_step_that_would_strand_the_other_die_is_not_offered():
    position = Position.from_points({24: 1, 10: 1}, {7: 2, 8: 2, 22: 2})
    found = {tuple(s[:2] for s in way) for way in ways(step_graph(position.board, (6, 1)))}
    assert found == {((10, 4), (24, 23)), ((24, 23), (10, 4))}
