"""A language model as a player, `chat:MODEL`. It plays the text game through the `openai` client."""

import functools
import json
import os
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

import numpy as np

from playfield._engine.layout import Array
from playfield._engine.seats import Seat, Seated
from playfield._util.extras import require
from playfield.players.player import Player
from playfield.text.dialogue import Dialogue
from playfield.text.words import words_for

if TYPE_CHECKING:
    from openai import OpenAI

CHAT = "chat:"
USAGE = ("requests", "prompt_tokens", "completion_tokens", "unreadable", "illegal")
_EXCHANGES = 2  # of the earlier observations and answers that a request repeats
_RETRIES = 5  # after a rate limit, a server's error or a lost connection
_CUT_OFF = "\n[cut off]"  # ends an unfinished answer, so that its last line is not taken for a command

Message = dict[str, str]


class Chat(Player):
    """`chat:MODEL?temperature=0&max_tokens=200` adds those fields to each request."""

    can_be_forked = False

    def __init__(self, name: str) -> None:
        super().__init__(name)
        model, _, query = name[len(CHAT) :].partition("?")
        self.model = model.strip()
        self.fields = {key.strip(): _value(text) for key, text in parse_qsl(query, strict_parsing=True)}
        if not self.model:
            raise ValueError(f"{CHAT} needs the name of a model, as in {CHAT}HuggingFaceTB/SmolLM2-135M-Instruct")
        if any("key" in field.lower() for field in self.fields):
            raise ValueError("a player's name goes into reports and replays, so give the key in OPENAI_API_KEY")

    def seated(self, seat: Seat, seed: int | None) -> "SeatedChat":
        words_for(seat)  # This refuses a game that has none.
        require("chat", "openai")
        if not (os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_KEY")):
            raise ValueError(f"{self.name} needs a server: set OPENAI_BASE_URL, or OPENAI_API_KEY for OpenAI's own")
        return SeatedChat(self, seat)

    def ask(self, messages: Any, usage: Counter[str]) -> str:
        """Raises ConnectionError if there is no reply. A refusal or an empty reply is an answer like any other."""
        import openai

        key = os.environ.get("OPENAI_API_KEY", "").strip()
        client = _client(os.environ.get("OPENAI_BASE_URL") or None, key)
        try:
            reply = client.chat.completions.create(model=self.model, messages=messages, extra_body=self.fields)
            choice = reply.choices[0]
            text = choice.message.content or choice.message.refusal or ""
            text += _CUT_OFF * (choice.finish_reason == "length")
        except openai.OpenAIError as error:
            raise ConnectionError(f"a request to {self.name} failed: {_without(key, str(error)):.300}") from None
        except (AttributeError, IndexError, TypeError, ValueError):
            raise ConnectionError(f"the server of {self.name} did not reply with a chat completion") from None
        usage["requests"] += 1
        for kind in ("prompt_tokens", "completion_tokens"):
            usage[kind] += getattr(reply.usage, kind, None) or 0
        return _without(key, text)


class SeatedChat(Seated):
    """It has a conversation for each game. A copy or a restored game begins a new one."""

    def __init__(self, player: Chat, seat: Seat) -> None:
        super().__init__(seat, None)
        self.player, self.usage = player, Counter[str]()  # since an episode last began
        self._conversations: dict[int, Iterator[Sequence[float]]] = {}

    def moves(self, games: Array) -> Array:
        moves = []
        for game in games.tolist():
            # It is taken out while it is asked, because a failed request ends it.
            going_on = self._conversations.pop(game, None)
            conversation = going_on if going_on and self.seat.batch.state(game).clock.steps else self._converse(game)
            moves.append(next(conversation))
            self._conversations[game] = conversation
        return np.array(moves)

    def begin(self, games: Array) -> None:
        self.usage.clear()
        self.resume(games)

    def resume(self, games: Array) -> None:
        for game in games.tolist():
            self._conversations.pop(game, None)

    def _converse(self, game: int) -> Iterator[Sequence[float]]:
        seat, state = self.seat, self.seat.batch.state(game)
        dialogue, earlier = Dialogue(words_for(seat, game), state), deque[Message](maxlen=2 * _EXCHANGES)
        rules, reward = {"role": "system", "content": dialogue.words.manual()}, None
        while True:
            prompt = {"role": "user", "content": dialogue.prompt(state, reward)}
            answer = self.player.ask([rules, *earlier, prompt], self.usage)
            earlier += [prompt, {"role": "assistant", "content": answer or "(no answer)"}]
            reward = 0.0 if seat.is_callers else None
            for move in dialogue.moves(answer, seat, game, self.usage):
                yield move
                if reward is not None:
                    reward += seat.batch.rewards.item(game, seat.index)


@functools.lru_cache(1)
def _client(base_url: str | None, key: str) -> "OpenAI":
    """It does not tell the server about this machine. A local server needs no key, but the client does."""
    import openai

    client = openai.OpenAI(base_url=base_url, api_key=key or "none", max_retries=_RETRIES)
    omitted: Any = dict.fromkeys(client.platform_headers(), openai.omit)
    return client.with_options(default_headers=omitted)


def _without(key: str, text: str) -> str:
    """A server may repeat the key. A short one, such as "none", is no secret and could be part of a word."""
    return text.replace(key, "[key]") if len(key) >= 8 else text


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
