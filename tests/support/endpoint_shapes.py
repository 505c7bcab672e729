"""The fields that each API knows in a request's messages, as its official SDK's types have them."""

from tests.support.endpoint_rules import Refused

_MARKS = "cache_control prompt_cache_breakpoint"  # which of them is taken depends on the model
# For each role or type: the fields that it needs, and those that it may have.
_CHAT = {
    "system": ("content", "name"),
    "user": ("content", "name"),
    # With what DeepSeek, OpenRouter, LiteLLM and Gemini add.
    "assistant": (
        "",
        "content name refusal tool_calls reasoning reasoning_content reasoning_details "
        "thinking_blocks extra_content",
    ),
    "tool": ("content tool_call_id", ""),
    "text": ("text", _MARKS),
    "image_url": ("image_url", _MARKS),
    "function": ("id function", "extra_content"),
}
_RESPONSES = {
    "system": ("content", ""),
    "user": ("content", ""),
    "message": ("content", "phase id status"),
    "reasoning": ("summary", "id content encrypted_content status"),
    "function_call": ("call_id name arguments", "id status"),
    "function_call_output": ("call_id output", "id status"),
    "input_text": ("text", _MARKS),
    "input_image": ("image_url", f"detail {_MARKS}"),
    "reasoning_text": ("text", ""),
}
_MESSAGES = {
    "user": ("content", ""),
    "assistant": ("content", ""),
    "text": ("text", "cache_control citations"),
    "image": ("source", "cache_control"),
    "tool_use": ("id name input", "cache_control"),
    "tool_result": ("tool_use_id", "content is_error cache_control"),
    "thinking": ("thinking signature", ""),
    "redacted_thinking": ("data", ""),
}
_SHAPES = {"chat": _CHAT, "responses": _RESPONSES, "messages": _MESSAGES}


def check_shapes(api, body):
    for key in ("system", "messages", "input"):
        _check(_SHAPES[api], body.get(key), key)


def _check(shapes, items, path):
    for at, item in enumerate(items if isinstance(items, list) else ()):
        if (kind := item.get("type") or item.get("role")) not in shapes:
            raise Refused(f"{path}.{at}: Cannot determine type of 'item'")  # as llama.cpp says
        needed, optional = (set(names.split()) for names in shapes[kind])
        for key in needed - item.keys():
            raise Refused(f"{path}.{at}.{key}: Field required")
        for key in item.keys() - needed - optional - {"type", "role"}:
            raise Refused(f"{path}.{at}.{key}: Extra inputs are not permitted")
        for key in ("content", "output", "tool_calls"):
            _check(shapes, item.get(key), f"{path}.{at}.{key}")
