"""The text game as an OpenEnv application. That package speaks the protocol."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from fastapi import FastAPI
from openenv.core.env_server import Action, ConcurrencyConfig, Environment, Observation, State, create_fastapi_app
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from playfield.text.env import make_text

LARGEST_MESSAGE = 2**20  # bytes
_IDLE_SECONDS = 3600  # after which a session is closed


class TextAction(Action):
    answer: str


class TextObservation(Observation):
    text: str
    rules: str = ""  # after a reset
    truncated: bool = False
    info: dict[str, Any]


def application(env_id: str, params: Mapping[str, Any], sessions: int) -> FastAPI:
    class Session(Environment):
        """A client chooses the seed alone: a parameter could name a file, or a program to start."""

        SUPPORTS_CONCURRENT_SESSIONS = True

        def __init__(self) -> None:
            super().__init__()
            self._env, self._state = make_text(env_id, **params), State()

        def reset(self, seed: int | None = None, episode_id: str | None = None, **others: Any) -> TextObservation:
            if others:
                raise ValueError("reset takes only seed and episode_id; give parameters to playfield serve --set")
            text, info = self._env.reset(seed=seed)
            self._state = State(episode_id=episode_id)
            return TextObservation(text=text, rules=self._env.rules, info=_plain(info))

        def step(self, action: TextAction, timeout_s: float | None = None, **others: Any) -> TextObservation:
            text, reward, terminated, truncated, info = self._env.step(action.answer)
            self._state.step_count += 1
            done = terminated or truncated
            return TextObservation(text=text, reward=reward, done=done, truncated=truncated, info=_plain(info))

        @property
        def state(self) -> State:
            return self._state

        def close(self) -> None:
            self._env.close()

    limits = ConcurrencyConfig(max_concurrent_envs=sessions, session_timeout=_IDLE_SECONDS)
    app = create_fastapi_app(Session, TextAction, TextObservation, concurrency_config=limits, env_name=env_id)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=LARGEST_MESSAGE)
    return app


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
