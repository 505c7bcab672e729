"""The three kinds of cache of the stand-in for hosted models, and the marks that each takes."""

import json

from tests.support.endpoint_rules import Refused, count_tokens

MARKS = {"openai": "prompt_cache_breakpoint", "anthropic": "cache_control"}
_FORMS = {"openai": ({"mode": "explicit"}, "30m", "12h"), "anthropic": ({"type": "ephemeral"}, "5m", "1h")}
_SECONDS = {"5m": 300, "30m": 1800, "1h": 3600, "12h": 43_200}
_LOOK_BACK = 20
LEAST_TOKENS = 1024  # a shorter prefix is silently not cached at a breakpoint


class Cache:
    def __init__(self):
        self.now = 0  # seconds; a test moves it
        self._prefixes = set()
        self._entries = {}  # prefix -> when it was last used, and its lifetime

    def serve(self, kind, request):
        """The tokens that the request reads from the cache, and those that it writes."""
        if kind == "prefix":
            return self._by_prefix(request), None
        blocks = list(_blocks(request, MARKS[kind]))
        marked = [at for at, (*_, mark) in enumerate(blocks) if mark]
        if kind == "anthropic":
            seen = {at - back for at in marked for back in range(min(at, _LOOK_BACK) + 1)}
        elif request.body.get("prompt_cache_options", {}).get("mode") == "explicit":
            seen, marked = marked[-80:], marked[-4:]
        else:  # its own mark is at the end
            seen, marked = [*marked[-80:], len(blocks) - 1], [*marked[-3:], len(blocks) - 1]
        read = written = 0
        for prefix, size, _ in (blocks[at] for at in sorted(seen)):
            used, lifetime = self._entries.get(prefix, (0, 0))
            if self.now < used + lifetime:
                read, self._entries[prefix] = size, (self.now, lifetime)
        for prefix, size, mark in (blocks[at] for at in marked):
            if size >= LEAST_TOKENS:
                written = max(0, size - read)
                self._entries[prefix] = (self.now, _SECONDS[(mark or {}).get("ttl", _FORMS[kind][1])])
        return read, written

    def _by_prefix(self, request):
        prefix, size, read = _start(request), 0, 0
        for part in filter(None, [request.body.get("tools"), *request.messages]):
            prefix, size = hash((prefix, repr(part))), size + count_tokens(part)
            read = size if prefix in self._prefixes else read
            self._prefixes.add(prefix)
        return read


def check_marks(kind, request):
    """Servers with a prefix cache mostly ignore marks. The others take only their own, in their own form."""
    if kind == "prefix":
        return
    [foreign] = set(MARKS.values()) - {MARKS[kind]}
    if marks_in(request, foreign) or (kind == "anthropic" and "prompt_cache_options" in request.body):
        raise Refused(f"Unknown parameter: '{foreign}'.")
    marks, (form, *lifetimes) = marks_in(request, MARKS[kind]), _FORMS[kind]
    if any(mark not in [form, *(form | {"ttl": ttl} for ttl in lifetimes)] for mark in marks):
        raise Refused(f"Invalid value for '{MARKS[kind]}'.")
    if kind == "anthropic" and len(marks) > 4:
        raise Refused(f"A maximum of 4 blocks with cache_control may be provided. Found {len(marks)}.")
    for message in request.messages:
        for part in (part for part in _parts(message) if MARKS[kind] in part):
            if kind == "openai" and message["role"] == "assistant":
                raise Refused("Unknown parameter: 'prompt_cache_breakpoint'.")
            if part.get("text") == "" and message["role"] != "tool":
                raise Refused("cache_control cannot be set for empty text blocks")


def marks_in(request, *names):
    parts = [part for message in request.messages for part in _parts(message)]
    return [part[name] for part in parts for name in names or MARKS.values() if name in part]


def _parts(message):
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _start(request):
    return hash((request.model, repr(request.body.get("tool_choice"))))


def _blocks(request, mark_name):
    """For each block of the request: the prefix that it ends, that one's tokens, and its mark."""
    tools = request.body.get("tools")
    prefix, size = hash((_start(request), repr(tools))), count_tokens(tools) if tools else 0
    for message in request.messages:
        parts = _parts(message)
        for at, part in enumerate(parts, 1):
            bare = {key: value for key, value in part.items() if key != mark_name}
            prefix = hash((prefix, message["role"], json.dumps(bare, sort_keys=True)))
            so_far = count_tokens({"content": parts[:at]})
            yield prefix, size + so_far, part.get(mark_name)
        size += count_tokens(message)
        for call in message.get("tool_calls", ()):
            prefix = hash((prefix, repr(call), message.get("reasoning_content")))
            yield prefix, size, None
