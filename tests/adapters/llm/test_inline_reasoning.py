import pytest

from adapters.llm.inline_reasoning import AnswerText
from tests.support.endpoint import Reply

REASONED = [
    "<thought>secret</thought>Hi",
    "\n<Thinking>\nsecret\n</THINKING>\n\nHi",
    "<reasoning>secret</reasoning>\n<reflection>secret</reflection>\n<output>\nHi\n</output>",
    "◁think▷secret◁/think▷Hi",
    "[THINK]secret[/THINK]Hi",
    "<seed:think>secret</seed:think>Hi",
    "<|channel>thought\nsecret<channel|>Hi",
    "<|START_THINKING|>secret<|END_THINKING|><|START_RESPONSE|>Hi<|END_RESPONSE|>",
    "<|channel|>analysis<|message|>secret<|end|><|start|>assistant<|channel|>final<|message|>Hi<|return|>",
    "analysisA secret.assistantfinalHi",
    "A secret\n</think>\n\nHi",
    "A secret.</think>Hi",
    "A secret</thought>\nHi",
    "这是秘密。</think>Hi",
    "Is `</think>` a secret?\n</think>\nHi",
    "</think>\n\nHi",
]
MENTIONS = [
    "Use <thought> and </thought> tags.",
    "It ends with </think>\nand then the answer follows.",
    "It ends with `</think>`.",
    "推理以</think>结束。",
    "</think> closes the block.",
    "<think> and </think> enclose reasoning.",
    "<thought> is a tag that some models write.",
    "The closing tag is:\n\n</think>\n\nThat is all.",
    "An example.\n```\nhm\n</think>\n```",
    "An example.\n<think>\nhm\n</think>\nHi",
    "<answer>42</answer>",
    "[thin ice](https://example.org)",
]


def read(text, size):
    answer = AnswerText()
    for start in range(0, len(text), size):
        answer.write(text[start : start + size])
    return answer.whole(cut_off=False)


@pytest.mark.parametrize(
    ("text", "answer"),
    [*((text, "Hi") for text in REASONED), *((text, text) for text in MENTIONS), ("A secret.\n</think>", "")],
)
def test_reasoning_goes_and_mentions_stay_however_the_text_is_cut(text, answer):
    assert {read(text, size) for size in range(1, len(text) + 1)} == {answer}


async def test_a_model_whose_template_opens_the_tag_is_held_back_from_then_on(ask, api, endpoint, shown):
    endpoint.script(*[Reply(["A secret.", "\n</think>", "\n\nHi"])] * 2, "Plain")
    assert (await ask(api=api)).text == shown[-1] == "Hi"
    shown.clear()
    assert (await ask(api=api)).reasoned
    assert shown == ["Hi"]
    assert (await ask(api=api)).text == "Plain"
