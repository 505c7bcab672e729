import asyncio

import pytest

from bot.domain.errors import StorageError
from bot.jobs.replies import Replies, _SentMessages
from tests.support.endpoint import Reply
from tests.support.waiting import until

RULES = "***\n" * 15_000 + "The end."
CODE = "".join(f"def step_{number}():\n    return {number}\n\n" for number in range(700))
WITH_CODE = f"```sh\nls\n```\n\n```Python\n{CODE}```\n\nDone."
slack_only = pytest.mark.parametrize("chat", ["slack"], indirect=True)


def paragraphs(count):
    return "\n\n".join(f"Part {number}: {'word ' * 200}." for number in range(count))


@pytest.mark.parametrize("previewed", [False, True])
async def test_an_answer_too_long_for_ten_messages_comes_as_a_file(launch, chat, endpoint, previewed):
    answer, hold = paragraphs(220), asyncio.Event()
    endpoint.script(Reply(answer, hold=hold if previewed else None))
    bot = await launch()
    thread = await chat.start("one")
    if previewed:
        await until(lambda: len(chat.shown(thread)) >= 8)
        hold.set()
    ending = await chat.sees(thread, "All of it is in answer.md", "↑")
    await bot.settled()
    assert await chat.uploads(thread) == {"answer.md": answer.encode()}
    shown = chat.shown(thread)
    assert (len(shown), shown[-1].id) == (9 if previewed else 2, ending.id)
    assert shown[0].text.startswith("Part 0")


async def test_endless_rules_and_deep_quotes_are_delivered(launch, chat, endpoint):
    endpoint.script(RULES, ">" * 70 + " a\n" + "b\n" * 5000 + "Done.")
    await launch()
    thread = await chat.start("one")
    await chat.sees(thread, "↑")
    assert len(chat.shown(thread)) <= 10
    whole = (await chat.uploads(thread)).get("answer.md") == RULES.encode()
    assert whole or "The end." in "".join(each.text for each in chat.shown(thread))
    await chat.ask(thread, "two", "Done.")


@slack_only
async def test_without_the_scope_for_files_it_says_so_and_keeps_the_buttons(launch, chat, endpoint):
    chat.slack.scopes.remove("files:write")
    endpoint.script(RULES)
    await launch({"Small": {"id": "small", "context_window": 8_192}})
    thread = await chat.start("one")
    ending = await chat.sees(thread, "could not upload answer.md", "files:write", "↑")
    assert ending.buttons
    assert chat.shown(thread)[9] == ending


@slack_only
async def test_a_crash_after_the_upload_does_not_repeat_the_file(launch, chat, endpoint):
    endpoint.script(RULES)
    chat.slack.api.fail("chat.postMessage", 503, times=3)
    bot = await launch()
    thread = await chat.start("one")
    await bot.stores("SELECT id FROM inbox WHERE CAST(progress AS TEXT) LIKE '%answer.md%'")
    await bot.kill()
    await bot.start()
    await chat.sees(thread, "All of it is in answer.md")
    assert len(chat.slack.api.called("files.completeUploadExternal")) == 1
    assert len(chat.shown(thread)) == 2


async def test_code_that_had_to_be_split_also_comes_as_a_file(start, chat, endpoint):
    endpoint.script(WITH_CODE)
    bot = await start()
    thread = await chat.start("one")
    await chat.sees(thread, "Done.", "↑")
    await bot.settled()
    assert await chat.uploads(thread) == {"code.py": CODE.encode()}


@slack_only
async def test_a_refused_code_file_is_explained(start, chat, endpoint):
    chat.slack.scopes.remove("files:write")
    endpoint.script(WITH_CODE)
    await start()
    await chat.sees(await chat.start("one"), "could not upload code.py", "files:write")


@slack_only
async def test_code_files_count_among_the_ten_messages(start, chat, endpoint):
    endpoint.script(f"{WITH_CODE}\n\n" * 3)
    await start()
    thread = await chat.start("one")
    await chat.sees(thread, "All of it is in answer.md")
    assert list(await chat.uploads(thread)) == ["answer.md"]


@slack_only
async def test_another_try_does_not_repeat_a_code_file(start, chat, endpoint, monkeypatch):
    upload, names = Replies._upload, []

    async def failing_once(replies, slot, name, text):
        names.append(name)
        if len(names) == 2:
            raise StorageError("away")
        await upload(replies, slot, name, text)

    monkeypatch.setattr(Replies, "_upload", failing_once)
    endpoint.script(f"{WITH_CODE}\n\n" * 2)
    bot = await start()
    await chat.start("one")
    await until(lambda: len(names) >= 3)
    await bot.settled()
    assert names == ["code.py", "code-2.py", "code-2.py"]


async def test_stop_ends_the_posting_after_the_model_has_finished(start, chat, endpoint, monkeypatch):
    save = _SentMessages.save

    async def slow_platform(sent, message_ids):
        await save(sent, message_ids)
        if len(message_ids) == 2:
            await until(lambda: sent.stopped)

    monkeypatch.setattr(_SentMessages, "save", slow_platform)
    endpoint.script(paragraphs(70))
    bot = await start()
    thread = await chat.start("one")
    await until(lambda: len(chat.shown(thread)) == 2)
    await chat.say(thread, "!stop")
    await chat.sees(thread, "Stopped. I did not post the rest", "↑")
    await bot.settled()
    assert len(chat.shown(thread)) == 3
    await chat.ask(thread, "two", "Noted.")
    assert "Part 69" in endpoint.requests[-1].text
