import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bot.domain.errors import Refusal
from bot.domain.events import File, Place
from tests.support.slack.records import ANN, CHANNEL


@pytest.fixture
async def platform(start_slack):
    return await start_slack()


@pytest.fixture
def share(slack, slack_core, platform):
    async def share(file):
        slack.post(CHANNEL, "", ANN, "", extra={"files": [file]})
        await slack.settled()
        return slack_core.stored[-1].files[0]

    return share


@pytest.fixture
async def elsewhere():
    async def serve(request):
        server.tokens.append(request.headers.get("Authorization"))
        return web.Response(body=b"from elsewhere")

    async with RawTestServer(serve) as server:
        server.tokens = []
        yield server


@pytest.mark.parametrize("media_type", ["image/png", "text/html"])
async def test_a_file_is_downloaded(slack, platform, share, media_type):
    file = await share(slack.add_file("a", media_type, b"\x00<p>"))
    assert (file.media_type, await platform.download(file, 4)) == (media_type, b"\x00<p>")


@pytest.mark.parametrize("failures", [0, 1])
async def test_a_slack_connect_stub_is_looked_up(slack, platform, share, failures):
    slack.api.fail("files.info", 503, times=failures)
    stub = {"id": slack.add_file("a.txt", "text/plain", b"abc")["id"], "file_access": "check_file_info"}
    assert await platform.download(await share(stub), 9) == b"abc"


@pytest.mark.parametrize("media_type", ["application/pdf", "text/html"])
async def test_a_login_page_names_the_missing_scope(slack, platform, share, media_type):
    slack.scopes.remove("files:read")
    file = await share(slack.add_file("plan", media_type, b"abc"))
    with pytest.raises(Refusal, match="plan: the Slack app lacks the files:read scope"):
        await platform.download(file, 999)


async def test_another_host_is_not_asked(platform, elsewhere):
    with pytest.raises(Refusal, match="not stored in Slack"):
        await platform.download(File("a", "text/plain", 1, str(elsewhere.make_url("/a"))), 99)
    assert elsewhere.tokens == []


async def test_the_token_does_not_follow_a_redirect(slack, platform, share, elsewhere):
    file = slack.add_file("a", "text/plain", b"")
    slack.moved[file["id"]] = elsewhere.make_url("/a")
    assert await platform.download(await share(file), 99) == b"from elsewhere"
    assert elsewhere.tokens == [None]


@pytest.mark.parametrize("stated_size", [4, 1, None])
async def test_a_file_past_the_limit_is_refused(slack, platform, share, stated_size):
    file = await share(slack.add_file("a", "text/plain", b"abcd") | {"size": stated_size})
    with pytest.raises(Refusal, match="limit of 3 bytes"):
        await platform.download(file, 3)


async def test_a_file_that_is_gone_says_so(slack, platform, share):
    file = await share(slack.add_file("a", "text/plain", b"abcd"))
    slack.files.clear()
    with pytest.raises(Refusal, match="HTTP 404"):
        await platform.download(file, 9)


async def test_an_upload_lands_in_the_thread_or_names_the_missing_scope(
    slack, slack_chat, platform, tmp_path
):
    place = Place("slack", CHANNEL, await slack_chat.start("export"))
    (path := tmp_path / "对话.md").write_bytes(content := "你好".encode() * 50_000)
    await platform.upload(place, path)
    assert await slack_chat.uploads(place.thread) == {"对话.md": content}
    slack.scopes.remove("files:write")
    with pytest.raises(Refusal, match="files:write"):
        await platform.upload(place, path)


async def test_a_file_for_a_deleted_thread_is_not_shared_with_the_channel(slack, platform, tmp_path):
    root = slack.post(CHANNEL, "", ANN, "a question", unheard=True)
    slack.delete(CHANNEL, root.ts, unheard=True)
    (path := tmp_path / "answer.md").write_text("A long answer")
    with pytest.raises(Refusal, match="thread_not_found"):
        await platform.upload(Place("slack", CHANNEL, root.ts, False), path)
    assert slack.said_by_bot(CHANNEL, "") == []
