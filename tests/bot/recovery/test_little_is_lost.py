"""A refusal costs the thread its cause, and as little else as five calls can manage."""

import pytest

from tests.support.bot import MODELS, filler, is_summary, sqlite_only
from tests.support.endpoint import Reply
from tests.support.endpoint_wire import delta
from tests.support.hidden_rules import HiddenRules

pytestmark = sqlite_only
STOP = {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}


@pytest.fixture
def answered(chat, endpoint):
    """Asks a plain question, and returns the number of its calls."""

    async def ask(thread, text="Well?"):
        before = len(endpoint.requests)
        await chat.ask(thread, text, " · ctx ", mention=True)
        calls = sum(not is_summary(request) for request in endpoint.requests[before:])
        assert calls <= 6
        return calls

    return ask


async def omitted(bot):
    """The first two words of each entry that a model no longer gets."""
    rows = await bot.sql(
        "SELECT text FROM entries WHERE seq IN (SELECT seqs.value FROM conversations, "
        "json_each(omissions) AS models, json_each(models.value, '$.entries') AS seqs) ORDER BY seq"
    )
    return [" ".join(text.split()[:2]) for (text,) in rows]


async def chatter(chat, thread, zebras, size=0, count=30):
    for number in range(count):
        await chat.say(thread, f"Aside {number} {'zebra' * (number in zebras)} {filler(size)}", by="bob")


@pytest.mark.parametrize(
    ("how", "zebras", "size"),
    [("overheard", [27], 0), ("old", [28], 60), ("old", [3, 28], 0), ("!model", [27], 60)],
)
async def test_only_the_refused_messages_leave_a_long_thread(
    start, chat, endpoint, opened, answered, how, zebras, size
):
    bot = await start()
    thread = await opened()
    await chatter(chat, thread, zebras, size)
    if how != "overheard":
        await answered(thread)
    if how == "!model":
        await chat.ask(thread, "!model small", "Small")
    endpoint.rules = dict.fromkeys(("large", "small"), HiddenRules("zebra"))

    await answered(thread)
    assert await omitted(bot) == [f"Aside {number}" for number in zebras]
    assert await bot.sql("SELECT id FROM checkpoints") == []
    assert await answered(thread) == 1


async def test_a_retried_question_is_not_blamed_for_a_later_edit(start, chat, endpoint, opened, answered):
    bot = await start()
    thread = await opened(filler(600))
    await answered(thread)
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    endpoint.script(Reply(status=401))
    await chat.ask(thread, "Innocent question", "API key")
    endpoint.rules["large"] = HiddenRules("zebra")
    await chat.edit(thread, "A zebra")

    await answered(thread, "!retry")
    assert await omitted(bot) == ["(I have"]


async def test_most_excerpts_stay_when_recall_brings_a_refused_one(start, chat, endpoint, opened, answered):
    bot = await start()
    thread = await opened(filler(3000))
    await chatter(chat, thread, [17], count=40)
    await answered(thread)
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    endpoint.rules["large"] = HiddenRules("zebra", error=(400, "Content Exists Risk"))

    await answered(thread, "Which aside?")
    lost = await omitted(bot)
    assert "Aside 17" in lost
    assert len(lost) <= 5


@pytest.mark.parametrize(
    "rules", [HiddenRules(most_bytes=30_000), HiddenRules(window=4096, error=(400, "prompt is too long"))]
)
async def test_a_limit_far_below_the_thread_omits_nothing(start, chat, endpoint, opened, answered, rules):
    bot = await start()
    thread = await opened()
    await chatter(chat, thread, [], size=3000, count=12)
    endpoint.rules["large"] = rules
    await answered(thread)
    assert await omitted(bot) == []
    assert await answered(thread) == 1


async def test_a_guessed_window_leaves_room_for_the_pins(start, chat, endpoint, opened, answered):
    await start()
    thread = await opened(filler(5000))
    await chat.ask(thread, f"!pin {filler(1500, 'Quince')}", "Pinned")
    endpoint.rules["large"] = HiddenRules(window=3000)
    await answered(thread)
    assert await answered(thread) == 1
    assert "Quince" in endpoint.requests[-1].text


async def test_a_word_that_another_model_summarises_away_does_not_shrink_the_window(
    start, chat, endpoint, opened, answered
):
    await start(MODELS, summary_model="Small")
    thread = await opened(filler(3000, "A zebra"))
    await answered(thread)
    endpoint.rules["large"] = HiddenRules("zebra", error=(400, "Content Exists Risk"))
    await answered(thread)
    await chat.ask(thread, "!context", "128,000")


async def test_a_thread_goes_on_without_its_oldest_part_if_no_summary_can_be_had(
    start, chat, endpoint, opened, answered
):
    is_down = False

    async def respond(request):
        return Reply(status=401) if is_down else Reply("") if is_summary(request) else "Certainly."

    await start({"Small": MODELS["Small"]})
    endpoint.respond = respond
    thread = await opened(f"The password is quince.\n\n{filler(2500)}")
    await answered(thread, filler(2500))
    await chat.ask(thread, filler(2800), "Compaction failed", "no longer fits", mention=True)

    is_down = True
    await chat.ask(thread, "Anyone?", "API key", mention=True)
    await chat.ask(thread, "!summary", "no summary")

    is_down = False
    await answered(thread, "What is the password?")
    assert "quince" in endpoint.requests[-1].last
    await chat.sees(thread, "came back empty", "without the oldest part")
    assert await answered(thread) == 1
    for _ in range(3):
        await answered(thread, filler(2800))


async def test_reasoning_that_passes_for_text_does_not_end_a_summary(start, chat, endpoint, opened, answered):
    await start({"Small": MODELS["Small"]})
    thread = await opened(filler(600))
    await answered(thread)
    endpoint.script(
        Reply(
            events=[
                *[delta(content="Let me think. " * 100)] * 20,
                delta(content="\n</think>\nIn short."),
                STOP,
            ]
        )
    )
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    await chat.ask(thread, "!summary", "In short.")
