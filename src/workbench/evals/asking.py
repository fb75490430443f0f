"""Asking a model for one JSON object: within the cost cap, at the provider's pace, and never twice."""

from __future__ import annotations

from collections.abc import Callable

from workbench.config.evals import EvalSettings
from workbench.core.errors import UsageError
from workbench.core.jsontext import Json, content_hash, loads
from workbench.evals.rate_limits import Budget, NotAskedError, Pacer
from workbench.models.base import Model
from workbench.models.turn import ModelError
from workbench.store.database import Store
from workbench.store.evals import AnswerCache

_OUTPUT_TOKENS = 400
#: Settings that change how a request travels, but not its answer.
TRANSPORT = {"api_key_env", "retries", "timeout", "cache"}


class UnusableReplyError(Exception):
    """The model gave no reply, or not the one that was asked for. The message says which."""


class TooLongError(UnusableReplyError):
    """The request did not fit the model's context."""


class Asker:
    def __init__(self, store: Store, model: Model, settings: EvalSettings) -> None:
        if model.price is None and "max_cost" in settings.model_fields_set:
            raise UsageError(
                f"{model.name} has no price under [prices] in workbench.toml, so max_cost cannot be kept. "
                "Nothing was sent."
            )
        self._model, self._cache, self._redactor = model, AnswerCache(store), store.redactor
        self._budget, self._under_way, self._is_full = Budget(settings.max_cost), 0.0, False
        self._pacer = Pacer(model, self._budget, settings.requests_per_minute)

    @property
    def spent(self) -> float | None:
        return self._budget.spent if self._model.price else None

    async def ask(
        self, instructions: str, request: str, about: object, read: Callable[[Json], Json]
    ) -> tuple[Json, bool]:
        """What ``read`` makes of the reply, and whether it was kept from an earlier question ``about`` the same.

        ``read`` raises ``ValueError`` for a reply that it cannot use. Raises ``NotAskedError`` at the cap.
        """
        key = content_hash([self._model.name, self._model.options.model_dump(exclude=TRANSPORT), instructions, about])
        if (kept := self._cache.get(key)) is not None:
            return kept, True
        prompt = self._model.prompt(request, system=instructions)
        estimate = self._model.estimate(prompt, _OUTPUT_TOKENS).cost or 0.0
        # Going on with only the cheaper ones would make the sample one of short conversations.
        self._is_full |= self._budget.spent + self._under_way + estimate > self._budget.cap
        if self._is_full:
            raise NotAskedError(f"the cost cap of {self._budget.cap:g} was reached")
        self._under_way += estimate
        try:
            turn, _ = await self._pacer.turn(prompt)
        except ModelError as error:
            raise (TooLongError if error.kind == "context_full" else UnusableReplyError)(str(error)) from error
        finally:
            self._under_way -= estimate
        try:
            answer: Json = self._redactor.value(read(_object_in(turn.text)))
        except ValueError as error:
            raise UnusableReplyError(f"The reply of {self._model.name} cannot be used: {error}.") from error
        self._cache.put({key: answer})
        return answer, False

    async def close(self) -> None:
        await self._model.close()


def _object_in(text: str) -> Json:
    """Models put a code fence or a sentence around it."""
    try:
        return dict(loads(text[text.index("{") : text.rindex("}") + 1]))
    except ValueError:
        raise ValueError("it is not one JSON object") from None
