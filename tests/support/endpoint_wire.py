"""The wire forms of the stand-in for hosted models: Chat Completions and Responses."""

import itertools
import json

_call_numbers = itertools.count(1)


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def as_messages(items):
    """The input of a Responses request, as Chat Completions would have it."""
    messages = []
    for item in items:
        if item.get("type") == "function_call":
            if not messages or messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": None})
            call = {"id": item["call_id"], "function": {"name": item["name"], "arguments": item["arguments"]}}
            messages[-1].setdefault("tool_calls", []).append(call)
        elif item.get("type") == "function_call_output":
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
        elif item.get("type") != "reasoning":
            messages.append({key: value for key, value in item.items() if key != "type"})
    return messages


def encoded(events):
    # Raw UTF-8, as llama.cpp sends it; only the half of a surrogate pair has to be escaped.
    lines = (e if isinstance(e, str) else f"data: {json.dumps(e, ensure_ascii=False)}" for e in events)
    return "".join(f"{line}\n\n" for line in lines).encode(errors="backslashreplace")


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


class Stream:
    def __init__(self, request, reply, scale):
        self.request, self.reply = request, reply
        self.calls = [
            (
                call.id or f"call_{next(_call_numbers):04}",  # of one length, whatever ran before
                call.name,
                call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments),
            )
            for call in reply.calls
        ]
        written = "".join([*reply.chunks, reply.reasoning, *(name + text for _, name, text in self.calls)])
        self.output = int((len(written.encode(errors="replace")) + 3) // 4 * scale)

    def usage(self, sent, written):
        if isinstance(self.reply.usage, dict):
            return self.reply.usage
        writes = {} if self.request.cache_write is None else {"cache_write_tokens": self.request.cache_write}
        return {
            f"{sent}_tokens": self.request.tokens,
            f"{written}_tokens": self.output,
            "total_tokens": self.request.tokens + self.output,
            f"{sent}_tokens_details": {"cached_tokens": self.request.cached, **writes},
        }


class ChatStream(Stream):
    def opening(self):
        thoughts = [delta(reasoning_content=self.reply.reasoning)] if self.reply.reasoning else []
        return [": keep-alive", delta(role="assistant", content=None), *thoughts]

    def text(self, chunk):
        return delta(content=chunk)

    def error(self, message):
        return {"error": {"message": message, "type": "server_error"}}

    def closing(self):
        for index, (call_id, name, arguments) in enumerate(self.calls):
            yield delta(tool_calls=[{"index": index, "id": call_id, "function": {"name": name}}])
            for piece in (arguments[:5], arguments[5:]):
                yield delta(tool_calls=[{"index": index, "function": {"arguments": piece}}])
        yield delta(self.reply.finish or ("tool_calls" if self.calls else "stop"))
        if self.reply.usage and self.request.body.get("stream_options", {}).get("include_usage"):
            yield {"choices": [], "usage": self.usage("prompt", "completion")}
        yield "data: [DONE]"


class ResponsesStream(Stream):
    def opening(self):
        yield {"type": "response.created", "response": {"status": "in_progress", "error": None}}
        if self.reply.reasoning:
            item = {"type": "reasoning", "id": "rs_1", "summary": []}
            if "reasoning.encrypted_content" in self.request.body.get("include", ()):
                item["encrypted_content"] = self.reply.reasoning
            yield {"type": "response.output_item.done", "item": item}

    def text(self, chunk):
        return {"type": "response.output_text.delta", "delta": chunk}

    def error(self, message):
        error = {"code": "server_error", "message": message}
        return {"type": "response.failed", "response": {"status": "failed", "error": error}}

    def closing(self):
        for call_id, name, arguments in self.calls:
            item = {"type": "function_call", "id": "fc_1", "call_id": call_id, "name": name}
            yield {"type": "response.output_item.added", "item": item | {"arguments": ""}}
            yield {"type": "response.function_call_arguments.delta", "delta": arguments}
            yield {"type": "response.output_item.done", "item": item | {"arguments": arguments}}
        status = "incomplete" if self.reply.finish == "length" else "completed"
        usage = self.usage("input", "output") if self.reply.usage else None
        yield {"type": f"response.{status}", "response": {"status": status, "error": None, "usage": usage}}
