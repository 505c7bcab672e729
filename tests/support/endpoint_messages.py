"""Anthropic's Messages API in the stand-in for hosted models: what it refuses, and its stream."""

import json
import re
import zlib

from tests.support.endpoint_rules import Refused
from tests.support.endpoint_wire import Stream

_THINKING = ("thinking", "redacted_thinking")
_STOPS = {"length": "max_tokens", "content_filter": "refusal"}
_ERRORS = {401: "authentication", 404: "not_found", 429: "rate_limit", 500: "api", 529: "overloaded"}


def error_body(status, message):
    kind = "request_too_large" if status == 413 else f"{_ERRORS.get(status, 'invalid_request')}_error"
    return {"type": "error", "error": {"type": kind, "message": message}}


def signature(thinking, before):
    """It holds only for these words, after these messages."""
    plain = [
        {key: value for key, value in block.items() if key != "cache_control"}
        for message in before
        for block in _content(message)
        if block["type"] not in _THINKING
    ]
    return f"{zlib.crc32(thinking.encode())}.{zlib.crc32(json.dumps(plain).encode())}"


def check_request(body, headers):
    if "anthropic-version" not in headers:
        raise Refused("anthropic-version: header is required")
    for at, tool in enumerate(body.get("tools", ())):
        schema = tool["input_schema"]
        if schema.get("type") != "object" or schema.keys() & {"oneOf", "anyOf", "allOf"}:
            raise Refused(f"tools.{at}.input_schema: must be an object, without oneOf, allOf or anyOf")
    _check_blocks(body["messages"])
    _check_thinking(body)


def _check_blocks(messages):
    ids = set()
    for at, message in enumerate(messages):
        for block in _content(message):
            kind = block["type"]
            if kind == "text" and not block["text"].strip():
                raise Refused("messages: text content blocks must contain non-whitespace text")
            if kind == "thinking" and block["signature"] != signature(block["thinking"], messages[:at]):
                raise Refused(f"messages.{at}.content.0: Invalid `signature` in `thinking` block")
            if kind == "tool_use":
                if block["id"] in ids or not re.fullmatch("[a-zA-Z0-9_-]+", block["id"]):
                    raise Refused(f"messages.{at}: `tool_use` ids must be unique, and match the pattern")
                ids.add(block["id"])
        called = {block["id"] for block in _content(message) if block["type"] == "tool_use"}
        after = _content(messages[at + 1])[: len(called)] if messages[at + 1 :] else ()
        if called != {block.get("tool_use_id") for block in after}:
            raise Refused(f"messages.{at}: `tool_use` ids were found without `tool_result` blocks after them")


def _check_thinking(body):
    thinking = body.get("thinking", {})
    if thinking.get("type") != "enabled":
        return
    if not 1024 <= thinking["budget_tokens"] < body["max_tokens"]:
        raise Refused("`max_tokens` must be greater than `thinking.budget_tokens`")
    firsts = [(message["role"], _content(message)[0]["type"]) for message in body["messages"]]
    asked = max(at for at, (role, kind) in enumerate(firsts) if role == "user" and kind != "tool_result")
    if firsts[asked + 1 :] and firsts[asked + 1][1] not in _THINKING:
        raise Refused(f"messages.{asked + 1}.content.0.type: Expected `thinking` or `redacted_thinking`")


def _content(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def as_messages(body):
    """The request's messages, as Chat Completions would have them."""
    messages = [{"role": "system", "content": body["system"]}] if "system" in body else []
    for message in body["messages"]:
        turn = {"role": message["role"], "content": []}
        for block in _content(message):
            mark = {key: block[key] for key in block.keys() & {"cache_control"}}
            match block["type"]:
                case "tool_result":
                    content = [{"type": "text", "text": block.get("content", ""), **mark}]
                    messages.append(
                        {"role": "tool", "tool_call_id": block["tool_use_id"], "content": content}
                    )
                case "tool_use":
                    function = {"name": block["name"], "arguments": json.dumps(block["input"])}
                    turn.setdefault("tool_calls", []).append({"id": block["id"], "function": function})
                case "image":
                    url = "data:{media_type};base64,{data}".format(**block["source"])
                    turn["content"].append({"type": "image_url", "image_url": {"url": url}, **mark})
                case "text":
                    turn["content"].append(block)
                case _:
                    turn["reasoning_content"] = block.get("thinking", "")
        if turn["content"] or turn["role"] == "assistant":
            messages.append(turn)
    return messages


def event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}"


def block_events(index, start, *deltas):
    yield event("content_block_start", index=index, content_block=start)
    yield from (event("content_block_delta", index=index, delta=delta) for delta in deltas)
    yield event("content_block_stop", index=index)


class MessagesStream(Stream):
    def opening(self):
        request, reply = self.request, self.reply
        usage = {
            "input_tokens": request.tokens - request.cached - (request.cache_write or 0),
            "cache_read_input_tokens": request.cached,
            "cache_creation_input_tokens": request.cache_write or 0,
            "output_tokens": 1,
        }
        message = {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": request.model,
            "content": [],
        }
        yield event("message_start", message=message | {"usage": usage if reply.usage is True else None})
        yield event("ping")
        if reply.reasoning:
            signed = signature(reply.reasoning, request.body["messages"])
            yield from block_events(
                0,
                {"type": "thinking", "thinking": "", "signature": ""},
                {"type": "thinking_delta", "thinking": reply.reasoning},
                {"type": "signature_delta", "signature": signed},
            )
        if reply.chunks:
            yield event(
                "content_block_start", index=self._text_at, content_block={"type": "text", "text": ""}
            )

    @property
    def _text_at(self):
        return int(bool(self.reply.reasoning))

    def text(self, chunk):
        return event("content_block_delta", index=self._text_at, delta={"type": "text_delta", "text": chunk})

    def error(self, message):
        return event("error", error=error_body(529, message)["error"])

    def closing(self):
        reply = self.reply
        if reply.chunks:
            yield event("content_block_stop", index=self._text_at)
        for index, (call_id, name, arguments) in enumerate(self.calls, self._text_at + bool(reply.chunks)):
            pieces = ("",) if arguments == "{}" else ("", arguments[:5], arguments[5:])
            yield from block_events(
                index,
                {"type": "tool_use", "id": call_id, "name": name, "input": {}},
                *({"type": "input_json_delta", "partial_json": piece} for piece in pieces),
            )
        reason = _STOPS.get(reply.finish, reply.finish) or ("tool_use" if self.calls else "end_turn")
        usage = {"output_tokens": self.output} if reply.usage is True else reply.usage or None
        yield event("message_delta", delta={"stop_reason": reason}, usage=usage)
        yield event("message_stop")
