"""The APIs that a model may speak, and the request's body in each."""

from collections.abc import Callable, Set
from dataclasses import dataclass

from adapters.llm import chat, messages, messages_stream, responses
from adapters.llm.fields import merged
from adapters.llm.inline_reasoning import AnswerText
from adapters.llm.stream_parser import StreamParser
from bot.domain.llm import Json, Request


@dataclass(frozen=True)
class Api:
    path: str
    fields: Callable[[Request, Set[str]], Json]
    effort_field: Callable[[str], Json]
    parser: Callable[[AnswerText], StreamParser]
    no_calls: str | Json = "none"  # as a `tool_choice`
    amend: Callable[[Json], Json] = lambda body: body  # once the config's own fields are in

    def body(self, request: Request, quirks: Set[str], effort: Json) -> Json:
        model = request.model
        body = merged(merged(self.fields(request, quirks), model.extra_body), effort)
        if request.tools and not request.may_call:
            body["tool_choice"] = self.no_calls
        return self.amend(body | {"model": model.id, "stream": True})


APIS = {
    "chat": Api(chat.PATH, chat.body, chat.effort_field, chat.Stream),
    "responses": Api(responses.PATH, responses.body, responses.effort_field, responses.Stream),
    "messages": Api(
        messages.PATH,
        messages.body,
        messages.effort_field,
        messages_stream.Stream,
        {"type": "none"},
        messages.without_impossible_thinking,
    ),
}
