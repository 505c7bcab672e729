import pytest
from jinja2 import Template

from bot.wording import prompts
from longthread.demo.chat_template import TEMPLATE

EXCERPTS = prompts.recalled("Ann: {{ It is blue. }}")


@pytest.mark.parametrize(
    ("sent", "read"),
    [("Which\n\none?", "Which\n\none?"), (f"Which one?\n\n{EXCERPTS}", f"{EXCERPTS}\n\nWhich one?")],
)
def test_the_question_comes_last(sent, read):
    messages = [{"role": "system", "content": "Help."}, {"role": "user", "content": sent}]
    assert Template(TEMPLATE).render(messages=messages, add_generation_prompt=True) == (
        f"<|im_start|>system\nHelp.<|im_end|>\n<|im_start|>user\n{read}<|im_end|>\n<|im_start|>assistant\n"
    )
