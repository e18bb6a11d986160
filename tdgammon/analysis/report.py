"""A review as JSON, and as one self-contained HTML page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from board.state_ids import write_xgid
from board.text import describe_stakes
from tdgammon.analysis.review import Moment, Performance, Review, Verdict, totals


def as_json(review: Review) -> dict[str, Any]:
    match = review.match
    return {
        "length": match.state.rules.length,
        "games": len(match.games),
        "rolls": len(review.rolls),
        "score": match.state.final_score,
        "players": [_player(player) for player in review.performances],
        "errors": [describe(review, *error) for error in review.errors],
        "illegal_plays": [describe(review, *play) for play in review.illegal_plays],
    }


def as_html(reviews: Mapping[Path, Review], problems: Mapping[Path, str], plies: int) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("report.html").render(
        reviews=reviews,
        problems=problems,
        totals=totals(reviews.values()) if len(reviews) > 1 else [],
        plies=plies,
        xgid=write_xgid,
        stakes=describe_stakes,
    )


def _player(player: Performance) -> dict[str, Any]:
    fields = "name", "error_rate", "pr", "luck", "total_error", "decisions"
    return {field: getattr(player, field) for field in fields}


def describe(review: Review, moment: Moment, verdict: Verdict) -> dict[str, Any]:
    return {
        "game": moment.game,
        "move": moment.move,
        "player": review.match.names[moment.state.decider],
        "kind": verdict.kind,
        "dice": moment.state.dice,
        "played": verdict.chosen,
        "best": verdict.best,
        "loss": verdict.loss,
        "severity": verdict.severity,
        "xgid": write_xgid(moment.state),
    }
