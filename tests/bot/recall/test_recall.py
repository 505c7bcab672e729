"""Recall by words, on both databases."""

import subprocess
import sys

from bot.domain.conversation import Kind
from bot.recall.lookup import HITS
from tests.support.recall import COUNTER, chatter, said


async def test_an_original_comes_back_with_speaker_and_date(new_thread):
    thread = await new_thread(*chatter(50), "We chose Kafka for the queue.", *chatter(50))
    quoted = await thread.recall("Which queue did we choose?", tokens=40)
    assert quoted.startswith("[2025-03-10]\n")
    assert "Ada: We chose Kafka for the queue." in quoted
    assert COUNTER.count(quoted) <= 40
    for question in ("zeppelin", "", "is it?", "🙂"):
        assert await thread.recall(question) == ""
        assert await thread.search(question) == []


async def test_an_empty_conversation_has_nothing(new_thread):
    thread = await new_thread()
    await thread.prepare()
    assert await thread.recall("anything new") == ""
    assert await thread.search("anything new") == []


async def test_nothing_comes_from_another_conversation(new_thread):
    ours, theirs = await new_thread("Our password is public."), await new_thread("The password is swordfish.")
    await theirs.prepare()
    assert await ours.recall("password swordfish") == "[2025-03-10]\nAda: Our password is public."
    assert await ours.search("swordfish") == []
    assert await theirs.search("swordfish") == ["The password is swordfish."]


async def test_nothing_comes_from_before_new_not_even_as_a_neighbour(new_thread):
    thread = await new_thread("The password is swordfish.")
    await thread.prepare()
    unaware = thread.conversation
    await thread.start_anew()
    assert await thread.recall("password") == ""
    assert await thread.search("password") == []
    await thread.add("The password is gone.")
    assert await thread.recall("password swordfish") == "[2025-03-10]\nAda: The password is gone."
    assert await thread.search("password", seq=1) == []
    assert await thread.recaller.search(unaware, "swordfish", 8) == []


async def test_only_what_a_request_lacks_is_recalled(new_thread):
    output = "budget " + "x " * 300
    thread = await new_thread(
        "budget compacted",
        said(f"{output} aside", kind=Kind.TOOL),
        said("budget too small to set aside", kind=Kind.TOOL),
        "budget live",
        said("budget abridged", kind=Kind.ATTACHMENT, excerpt="…"),
        said("budget delegated", kind=Kind.ASIDE),
        said(f"{output} carried", kind=Kind.TOOL),
    )
    await thread.change(set_aside=3)
    await thread.prepare()
    endings = [line.split()[-1] for line in (await thread.recall("budget", upto=1)).splitlines()[1:]]
    assert endings == ["compacted", "aside", "abridged", "delegated"]
    assert len(await thread.search("budget")) == 7


async def test_pins_and_withdrawn_entries_are_left_out(new_thread):
    thread = await new_thread(said("budget pinned", kind=Kind.PIN), "budget kept")
    retried = await thread.add(*["budget retried"] * 20)
    await thread.prepare()
    for entry in retried:
        await thread.withdraw(entry)
    assert await thread.search("budget", limit=1) == ["budget kept"]
    assert await thread.recall("budget") == "[2025-03-10]\nAda: budget kept"


async def test_identifiers_and_chinese_are_found_among_near_misses(new_thread):
    wanted = {
        "INC-4821": "See https://tracker.example/INC-4821/notes",
        "v2.3.1": "Rolled back to 2.3.1.",
        "/etc/app/db.conf": "It is in /etc/app/db.conf now",
        "数据库迁移是什么时候？": "我们周五做数据库迁移",
        "我的猫叫什么": "家里那只猫叫咪咪",
    }
    misses = ["INC-4822 is open", "v2.1.3 and v3.2.1", "v2.3.10", "/etc/db/app.conf", "数据很多", "我的车"]
    thread = await new_thread(*wanted.values(), *misses)
    for question, text in wanted.items():
        assert await thread.search(question, limit=1) == [text]
        assert text in await thread.recall(question, tokens=20)
    assert await thread.search("INC-9999") == []


async def test_search_syntax_is_only_text(new_thread):
    thread = await new_thread("alpha stands near omega", "alphabet")
    for words in (
        *('"alpha', "alpha*", "-alpha", "NEAR(alpha zulu, 2)", "zulu AND alpha", "zulu NOT alpha", "^alpha"),
        *(
            "terms: alpha",
            "!alpha & (zulu",
            "alpha:*",
            "alpha <-> zulu",
            "alpha'; --",
            "alpha\\",
            "alpha\0\ud800",
        ),
    ):
        assert await thread.search(words) == ["alpha stands near omega"], words
    assert await thread.search("alph*") == []
    assert await thread.search("NEAR") == ["alpha stands near omega"]


async def test_a_string_from_the_middle_of_a_large_entry_is_found(new_thread):
    lines = [f"第{number}行 request served, status fine" for number in range(3000)]
    lines[1500] = "request failed with token ZX-99417"
    rows = ",".join(f'{{"id":"row{number}","ok":true}}' for number in range(3000))
    thread = await new_thread()
    log, result = await thread.add(
        said("\n".join(lines), kind=Kind.ATTACHMENT, name="server.log", excerpt="…"),
        said(rows, speaker="list_rows", kind=Kind.TOOL, excerpt="…"),
    )
    quoted = await thread.recall("Why did the request with ZX-99417 fail?", tokens=300, upto=0)
    assert lines[1500] in quoted
    assert "Ada (server.log): <text>\n…" in quoted
    [hit] = await thread.recaller.search(thread.conversation, "row1500", 8, result.seq)
    assert '"id":"row1500"' in hit.text
    assert rows.startswith(hit.text, hit.offset)
    assert await thread.search("row1500", seq=log.seq) == []
    assert await thread.search("row1500", seq=2**40) == []


async def test_the_answer_to_a_matching_question_comes_along(new_thread):
    thread = await new_thread(*chatter(30), "Which port does staging use?", said("8443", "Bo"), *chatter(30))
    assert "Bo: 8443" in await thread.recall("the staging port", tokens=25)
    assert await thread.search("the staging port") == ["Which port does staging use?"]


async def test_a_named_speaker_and_a_named_day_decide_between_equals(new_thread):
    def plans(speaker, on):
        return [
            *[said(f"plan {speaker[0]}{on[5:7]}x{n}", speaker, on) for n in range(10)],
            *chatter(10, on=on),
        ]

    thread = await new_thread(
        *plans("Ada", "2025-01-15"), *plans("Bo", "2025-02-15"), *plans("Cy", "2025-03-15")
    )
    assert (await thread.recall("What is Bo's plan?", tokens=50)).count("Bo: plan") >= 9
    assert (await thread.recall("What was the plan on January 15?", tokens=80)).count("Ada: plan") >= 9
    assert await thread.search("Bo plan", limit=1) == ["plan B02x9"]
    assert len(await thread.search("Bo", limit=50)) == 10
    assert await thread.search("Bo zeppelin") == []


async def test_an_old_message_is_found_by_common_words_together(new_thread):
    later = ["deploy again", "staging again"] * (HITS + 1)
    thread = await new_thread("deploy staging", "canary deploy", *["canary again"] * 9, *later)
    assert await thread.search("deploy staging", limit=1) == ["deploy staging"]
    assert await thread.search("deploy canary", limit=1) == ["canary deploy"]


async def test_what_is_recalled_does_not_depend_on_later_messages(new_thread):
    thread = await new_thread(
        *[f"{'red ' * (n % 2)}{'tan ' * (n % 3 == 0)}{'blue ' * (n % 9 == 0)}n{n}" for n in range(60)]
    )
    before = [await thread.recall("red tan blue", tokens) for tokens in (30, 90)]
    await thread.add(*["red and more"] * 600)
    await thread.prepare()
    assert [await thread.recall("red tan blue", tokens, upto=60) for tokens in (30, 90)] == before


def test_numpy_is_not_loaded_without_an_embedder():
    program = (
        "import sys, storage.search, bot.recall as r; r.Recall(None, None); print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
