"""The routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import asdict
from functools import partial
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.staticfiles import StaticFiles

from board.fair_dice import new_seed
from board.match import Match, State
from board.records import parse_match
from board.records.mat import write_mat
from board.state_ids import read_state
from board.steps import step_graph
from tdgammon.analysis.review import review
from tdgammon.engine import LEVELS
from tdgammon.engine.engine import Engine
from tdgammon.engine.rollout import play_lines, position_lines, roll_out
from tdgammon.engine.sitting import Terms
from tdgammon.web import forms, views
from tdgammon.web.guard import MAX_BODY, Guard, refusal
from tdgammon.web.jobs import Job, Jobs
from tdgammon.web.opponents import Opponents
from tdgammon.web.shelf import Shelf
from tdgammon.web.table import carry_on, decide
from tdgammon.web.views import Json

LISTED_MATCHES, ROLLED_OUT_PLAYS = 8, 3
_STATUSES = {ValueError: 400, FileNotFoundError: 404, BlockingIOError: 429, OSError: 507}


def create_app(folder: Path, opponents: Opponents, host: str = "127.0.0.1") -> FastAPI:
    shelf, jobs, adviser = Shelf(folder), Jobs(), Engine()
    # Load the kernels before anyone waits for them.
    adviser.hint(State(), (2, 1))
    step_graph(State().board, (2, 1))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(jobs):
            yield

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY)
    app.add_middleware(Guard, host=host)
    for kind in (*_STATUSES, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)

    @app.get("/api/lobby")
    def lobby() -> Json:
        return {
            "levels": list(LEVELS),
            "opponents": list(opponents.paths()),
            "matches": [views.summary(sitting) for sitting in shelf.latest(LISTED_MATCHES)],
            "start": views.state_view(State()),
        }

    @app.post("/api/matches")
    def new_match(form: forms.NewMatch) -> Json:
        opponents.engine(form.opponent, form.level)
        terms = Terms(new_seed(), form.level.lower(), form.cube, "fair", form.opponent)
        return views.match_view(shelf.add(form.rules, terms))

    @app.get("/api/matches/{key}")
    def show_match(key: str) -> Json:
        with shelf.hold(key) as sitting:
            if not (sitting.between_games or sitting.awaits_person):  # as the terminal may leave it
                carry_on(sitting, opponents.engine(sitting.terms.opponent, sitting.terms.level))
            return views.match_view(sitting)

    @app.post("/api/matches/{key}")
    def act(key: str, decision: forms.Decision) -> Json:
        with shelf.hold(key) as sitting:
            if decision.revision != sitting.revision:
                raise HTTPException(409, "the match has moved on since")
            if sitting.is_over:
                raise ValueError("the match is over")
            if decision.kind == "end":
                sitting.end()
                return views.match_view(sitting)
            opponent = opponents.engine(sitting.terms.opponent, sitting.terms.level)
            if caution := decide(sitting, decision, opponent, adviser):
                return {"caution": views.caution_view(caution, sitting.match.state)}
            return views.match_view(sitting)

    @app.get("/api/matches/{key}/file")
    def download(key: str) -> Response:
        with shelf.hold(key) as sitting:
            saved_as = {"content-disposition": f'attachment; filename="tdgammon-{key}.mat"'}
            return Response(write_mat(sitting.disclosed()), 200, saved_as, "text/plain")

    @app.post("/api/matches/{key}/review")
    def review_match(key: str) -> str:
        with shelf.hold(key) as sitting:
            return jobs.start(partial(_review, adviser, sitting.disclosed()))

    @app.post("/api/reviews")
    async def review_upload(request: Request) -> str:
        match = await run_in_threadpool(parse_match, await request.body())
        return jobs.start(partial(_review, adviser, match))

    @app.post("/api/positions/read")
    def read_position(question: forms.Question) -> Json:
        return views.state_view(_state(question))

    @app.post("/api/positions/write")
    def write_position(set_up: forms.SetUp) -> Json:
        try:
            return views.state_view(set_up.state)
        except ValueError as error:  # usual while a position is being set up
            return {"problem": str(error)}

    @app.post("/api/hints")
    def hint(order: forms.HintOrder) -> Json:
        return views.hint_view(adviser, _state(order), order.cubeless)

    @app.post("/api/rollouts")
    def rollout(order: forms.RolloutOrder) -> str:
        return jobs.start(partial(_roll_out, adviser, _state(order), order.trials))

    app.get("/api/jobs/{key}")(jobs.status)
    app.delete("/api/jobs/{key}")(jobs.cancel)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app


def _state(question: forms.Question) -> State:
    found = read_state(question.id)
    state = found if isinstance(found, State) else State(found)
    state.position.check_in_play()
    return state


def _review(engine: Engine, match: Match, job: Job) -> None:
    share = 1 / max(match.rolls, 1)
    found = review(engine, match, lambda rolls: job.report(job.progress + share * rolls))
    job.result = views.review_view(found)


def _roll_out(engine: Engine, state: State, trials: int, job: Job) -> None:
    dice = state.dice
    lines = play_lines(engine, state, dice, ROLLED_OUT_PLAYS) if dice else position_lines(state)
    with closing(roll_out(Engine(engine.model, 0), state.board, lines, trials)) as results:
        for estimates in results:
            job.result = [asdict(estimate) for estimate in estimates]
            job.report(estimates[0].trials / trials)


def _explain(_: Request, error: Exception) -> Response:
    match error:
        case RequestValidationError():
            first = error.errors()[0]
            return refusal(422, f"{'.'.join(map(str, first['loc']))[:80]}: {first['msg']}")
        case HTTPException():
            return refusal(error.status_code, error.detail)
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return refusal(status, getattr(error, "strerror", None) or str(error))
