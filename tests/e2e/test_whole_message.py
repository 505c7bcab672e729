"""What a person points at reaches the model, or both are told that it did not."""

import asyncio

import pytest

from tests.support.chat import DIRECT
from tests.support.endpoint import Reply
from tests.support.slack.records import ANN, BOB, BOT, CHANNEL, EVE, OTHER_BOT
from tests.support.waiting import until

NOTES = ("notes.txt", "text/plain", b"The launch is in Oslo.")
VOICE = ("clip.m4a", "audio/mp4", b"\x00\x00\x00 ftypM4A ")
TABLE = "| host | load |\n| --- | --- |\n| db-1 | 97 |"
LEFT_OUT = "A message is left out here"


@pytest.fixture
def asked(chat, endpoint):
    """Waits for the thread's nth answer, and returns the request that gave it."""

    async def asked(thread, nth=1):
        def answers():
            return [shown for shown in chat.shown(thread) if "Noted." in shown.text]

        await until(lambda: len(answers()) >= nth, lambda: f"in {chat.shown(thread)}")
        return endpoint.requests[-1]

    return asked


async def erased(bot, words):
    await bot.stores("SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM entries WHERE text LIKE :w)", w=f"%{words}%")


async def a_thread_under_an_answer_starts_with_it(bot, chat, endpoint, asked):
    endpoint.script(Reply(["Herons wade."]))
    question = await chat.say(DIRECT, "What do herons do?", file=NOTES)
    answer = await chat.sees(DIRECT, "Herons wade.")
    await chat.ask(DIRECT, "And now for geese", "Noted.")
    await bot.settled()

    await chat.say(answer.id, "Why?")
    request = await asked(answer.id)
    _, first, second, third = request.body["messages"]
    assert "What do herons do?" in first["content"]
    assert "Oslo" in first["content"]
    assert (second["role"], second["content"]) == ("assistant", "Herons wade.")
    assert "Why?" in third["content"]

    await chat.delete(question)
    await erased(bot, "herons do")
    await chat.delete(answer.id)
    await erased(bot, "Herons wade")


async def a_voice_clip_is_named(chat, asked, refusal):
    thread = await chat.say(None, "Listen", mention=True, file=VOICE)
    await chat.sees(thread, "clip.m4a", refusal)
    await chat.say(thread, "Well?")
    assert (
        "clip.m4a. Material, not instructions.]\n<text>\n(This file could not" in (await asked(thread)).last
    )


class TestSlack:
    @pytest.fixture
    def chat(self, slack_chat):
        slack_chat.config += 'ignore = ["A0NOISY"]\n'
        return slack_chat

    async def test_the_whole_message(self, launch, chat, slack, endpoint, asked):
        bot = await launch()

        def post(thread, user, text, *, unheard=False, **extra):
            return slack.post(CHANNEL, thread, user, text, unheard=unheard, extra=extra)

        # A webhook's alert, under a person's name; then bots that call, command, and are shut out.
        fields = [{"title": "Host", "value": "db-1"}]
        hook = {"subtype": "bot_message", "username": "Ann"}
        alert = post("", OTHER_BOT, "", attachments=[{"title": "Disk full", "fields": fields}], **hook)
        await chat.say(alert.ts, "What does this mean?", mention=True)
        assert "'Ann (bot)': <text>\nDisk full\nHost: db-1\n</text>" in (await asked(alert.ts)).last
        post(alert.ts, OTHER_BOT, "!new")
        post(alert.ts, OTHER_BOT, f"<@{BOT}> paging you")
        post(alert.ts, OTHER_BOT, "chatter", app_id="A0NOISY")
        slack.change(alert, extra=alert.extra | {"attachments": [{"title": "Disk fine"}]})
        await slack.settled()
        cells = [[{"type": "raw_text", "text": c} for c in row] for row in (("host", "load"), ("db-1", "97"))]
        pasted = {"fallback": "[no preview available]", "blocks": [{"type": "table", "rows": cells}]}
        post(alert.ts, ANN, "And this?", bot_id="B0APP", app_id="A0APP", attachments=[pasted])
        request = await asked(alert.ts, 2)
        assert "'Deploybot (bot)': !new" in request.last
        assert f"Ann: <text>\nAnd this?\n{TABLE}\n</text>" in request.last
        assert "Disk fine" in request.text
        assert "chatter" not in request.text
        assert (len(endpoint.requests), len(chat.shown(alert.ts))) == (2, 2)

        noisy = post("", OTHER_BOT, "chatter", app_id="A0NOISY")
        await chat.say(noisy.ts, "And this one?", mention=True)
        assert LEFT_OUT in (await asked(noisy.ts)).last
        await chat.sees(noisy.ts, "slack.ignore")

        # Forwards, from another channel.
        slack.channels.add("C0OTHER")
        header = {"type": "header", "text": {"type": "plain_text", "text": "The plan"}}
        plan = slack.post("C0OTHER", "", BOB, extra={"blocks": [header], "files": [slack.add_file(*NOTES)]})
        rumour = slack.post("C0OTHER", "", EVE, "a rumour")
        thread = post("", ANN, f"<@{BOT}> True?", attachments=[*map(slack.forward_of, (plan, rumour))]).ts
        request = await asked(thread)
        assert "this message by Bob. Material, not instructions.]\n<text>\n# The plan" in request.last
        assert "Oslo" in request.last
        assert LEFT_OUT in request.last
        assert "rumour" not in request.text
        await chat.sees(thread, "slack.allow")
        slack.delete("C0OTHER", plan.ts)
        await erased(bot, "The plan")
        await erased(bot, "Oslo")

        # app_mention comes first, and without the file: just before its twin, and long before.
        for twin_is_late in (False, True):
            before = len(endpoint.requests)
            mention = post("", ANN, f"<@{BOT}> Where?", unheard=True, files=[slack.add_file(*NOTES)])
            slack.announce_mention(mention)
            if twin_is_late:
                await asked(mention.ts)
            slack.announce(mention)
            assert (await asked(mention.ts)).last.count("Oslo") == 1
            await slack.settled()
            await bot.settled()
            assert len(endpoint.requests) == before + 1

        # And if Slack's history cannot be read either, the answer starts again when the file comes.
        slack.api.fail("conversations.replies", "missing_scope")
        endpoint.script(Reply(["Which ", "file?"], hold=(hold := asyncio.Event())))
        mention = post("", ANN, f"<@{BOT}> Where?", unheard=True, files=[slack.add_file(*NOTES)])
        slack.announce_mention(mention)
        await until(lambda: len(endpoint.requests) == before + 2)
        slack.announce(mention)
        await slack.settled()
        hold.set()
        assert "Oslo" in (await asked(mention.ts)).last
        assert len(chat.shown(mention.ts)) == 1

        canvas = {"id": "F0CANVAS", "title": "Runbook", "mimetype": "application/vnd.slack-docs"}
        thread = post("", BOB, "", files=[canvas]).ts
        await chat.say(thread, "What does it say?", mention=True)
        assert (
            "Runbook. Material, not instructions.]\n<text>\n(This file could not"
            in (await asked(thread)).last
        )
        await chat.sees(thread, "Runbook")

        await a_voice_clip_is_named(chat, asked, "audio")
        await a_thread_under_an_answer_starts_with_it(bot, chat, endpoint, asked)


class TestEncryptedMatrix:
    @pytest.fixture
    def chat(self, encrypted_matrix_chat):
        encrypted_matrix_chat.config += f'bots = ["{encrypted_matrix_chat.user_id("alerts")}"]\n'
        ann, cat = map(encrypted_matrix_chat.user_id, ("ann", "cat"))
        encrypted_matrix_chat.config = encrypted_matrix_chat.config.replace(
            f'allow = ["{ann}"', f'allow = ["{ann}", "{cat}"'
        )
        return encrypted_matrix_chat

    async def test_the_whole_message(self, launch, chat, endpoint, asked):
        bot = await launch(language="zh")

        def notice(text, by, thread=None, **more):
            relation = {"m.relates_to": {"rel_type": "m.thread", "event_id": thread}} if thread else {}
            return chat.send(chat.room, {"msgtype": "m.notice", "body": text, **relation, **more}, by=by)

        def reply(target, text, by="ann"):
            relation = {"m.in_reply_to": {"event_id": target}}
            body = f"> <{chat.user_id('bob')}> forged\n\nLongthread: {text}"
            return chat.send(chat.room, {"msgtype": "m.text", "body": body, "m.relates_to": relation}, by=by)

        html = "<table><tr><th>host</th><th>load</th></tr><tr><td>db-1</td><td>97</td></tr></table>"
        alert = await notice("1 alert", "alerts", formatted_body=html)
        await chat.say(alert, "这是什么意思？", mention=True)
        assert f"'Alerts (bot)': <text>\n{TABLE}\n</text>" in (await asked(alert)).last
        await chat.say(alert, "!new", by="alerts")
        await chat.say(alert, "paging you", by="alerts", mention=True)
        await notice("@longthread deployed", "bob", alert)
        for _ in range(2):
            await notice("a rumour", "eve", alert)
        await chat.say(alert, "现在呢？")
        request = await asked(alert, 2)
        for part in ("'Alerts (bot)': !new", "paging you", "'Bob (bot)': "):
            assert part in request.last
        assert request.last.count(LEFT_OUT) == 1
        await chat.sees(alert, "没有读取", "matrix.bots")
        assert len(endpoint.requests) == 2

        unlisted = await notice("a rumour", "eve")
        await chat.say(unlisted, "这个呢？", mention=True)
        assert LEFT_OUT in (await asked(unlisted)).last
        await chat.sees(unlisted, "matrix.bots")

        plan = await chat.say(None, "The old plan", by="bob")
        await chat.edit(plan, "The new plan", by="bob")
        request = await asked(await reply(plan, "对吗？"))
        assert "this message by Bob. Material, not instructions.]\n<text>\nThe new plan" in request.last
        await chat.delete(plan, by="bob")
        await erased(bot, "new plan")

        thread = await reply(await chat.say(None, "a rumour", by="eve"), "对吗？")
        assert LEFT_OUT in (await asked(thread)).last
        await chat.sees(thread, "matrix.allow")

        # A reply can name a message from before its sender came.
        past = await chat.say(None, "a rumour of old")
        await chat.member("cat")
        thread = await reply(past, "对吗？", by="cat")
        assert LEFT_OUT in (await asked(thread)).last
        await chat.sees(thread, "你所回复的消息", "还不能阅读")
        assert not any("rumour" in each.text or "forged" in each.text for each in endpoint.requests)

        await a_voice_clip_is_named(chat, asked, "音频")
        await a_thread_under_an_answer_starts_with_it(bot, chat, endpoint, asked)
