from tests.support.endpoint import Reply
from tests.support.endpoint_wire import delta


async def test_endless_reasoning_is_stopped_and_tagged_reasoning_is_not_shown(launch, chat, endpoint):
    endpoint.script(Reply(endless=[delta(reasoning_content="hm " * 500)]), "<thought>secret</thought>Hello.")
    await launch()
    thread = await chat.start("one")
    await chat.sees(thread, "size limit", "2,000,000 characters of reasoning")
    answer = await chat.ask(thread, "two", "Hello.")
    assert "secret" not in answer.text
    assert len(endpoint.requests) == 2
