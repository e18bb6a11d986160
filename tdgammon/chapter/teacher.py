"""Learning with a teacher (Whitehead, 1991): from a critic's remarks, and by watching."""

from collections.abc import Callable

from tdgammon.chapter.control import Learned, q_learning, q_update
from tdgammon.chapter.interaction import (
    Env,
    Step,
    Table,
    check_learning,
    check_positive,
    episode,
    greedy,
    new_table,
    seeded,
)

YES, SILENT, NO = 1, 0, -1
TEACHER_REWARD = 1.0


def critic_update(q: Table, step: Step, remark: int, eta: float, gamma: float) -> None:
    """Q-learning with the critic's reward added. A value that contradicts the critic is reset."""
    if remark * q[step.x, step.u] < 0:
        q[step.x, step.u] = 0
    q_update(q, step._replace(r=step.r + remark * TEACHER_REWARD), eta, gamma)


def learn_with_critic(
    env: Env,
    critic: Callable[[int, int], int],
    episodes: int,
    eta: float = 0.5,
    epsilon: float = 0,
    gamma: float = 0.9,
    seed: int = 0,
) -> Learned:
    """`critic(x, u)` says YES, NO or nothing. Q includes its rewards, so it is not Q*."""

    def update(q: Table, step: Step, eta: float, gamma: float) -> None:
        critic_update(q, step, critic(step.x, step.u), eta, gamma)

    return q_learning(env, episodes, eta, epsilon, gamma, seed, update)


def learn_by_watching(
    env: Env,
    teacher: Callable[[int], int],
    episodes: int = 1,
    eta: float = 0.5,
    gamma: float = 0.9,
    seed: int = 0,
) -> Table:
    """Reward the teacher's action, and penalise the student's own choice where it differs."""
    check_learning(eta, gamma=gamma)
    check_positive(episodes=episodes)
    q, rng = new_table(env), seeded(env, seed)
    for _ in range(episodes):
        for step in episode(env, teacher):
            own = greedy(q[step.x], rng)
            q_update(q, step._replace(r=TEACHER_REWARD), eta, gamma)
            if own != step.u:
                q[step.x, own] -= eta * TEACHER_REWARD
    return q
