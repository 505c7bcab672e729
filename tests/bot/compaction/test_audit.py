from dataclasses import replace

import pytest

from bot.compaction.audit import appendix, exact_strings, mark_invented
from bot.domain.conversation import Checkpoint, Kind
from tests.support.contexts import COUNTER, user


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (
            "See https://example.org/a?b=1&c=2, or (ann@example.org).",
            ["https://example.org/a?b=1&c=2", "ann@example.org"],
        ),
        ("Edit /etc/hosts, src/main.py and `~/bin/run`.", ["/etc/hosts", "src/main.py", "~/bin/run"]),
        ("INC-4821 broke v2.3.1 at commit 9fceb02.", ["INC-4821", "v2.3.1", "9fceb02"]),
        ("It costs $5, €1,200.50 or 40 EUR: up 12%.", ["$5", "€1,200.50", "40 EUR", "12%"]),
        ("Due 2026-12-26, 3rd March 2027 or May 4.", ["2026-12-26", "3rd March 2027", "May 4"]),
        ("工单INC-4821要在2026年3月5日前解决，预算300万元。", ["INC-4821", "2026年3月5日", "300万元"]),
        ("The 21st of 3 well-known and/or plain words, e.g. these...", []),
    ],
)
def test_what_counts_as_exact(text, found):
    assert [string for _, string in exact_strings(text)] == found


@pytest.mark.parametrize(
    ("summary", "sources", "marked"),
    [
        ("Fix inc-4821 in v2.4.0.", "INC-4821 is in v2.3.1", "Fix inc-4821 in v2.4.0 [unverified]."),
        ("工单INC-4821已关闭", "工单INC-4821已关闭，版本v9.9 [unverified]。", "工单INC-4821已关闭"),
        ("Fix INC-48.", "INC-4821", "Fix INC-48 [unverified]."),
        ("Use v9.9.", "It was v9.9 [unverified]", "Use v9.9 [unverified]."),
        ("Use v9.9 [unverified].", "v9.9 [unverified]. Ann: yes, v9.9", "Use v9.9."),
    ],
)
def test_what_a_summary_invents_is_marked(summary, sources, marked):
    assert mark_invented(summary, sources) == marked


def test_the_appendix_has_only_what_was_dropped_with_the_words_before_it():
    said = [user(text="The outage is INC-4821, in v2.3.1."), user(text="Still INC-4821")]
    assert appendix("Broken in v2.3.1.", None, said, 100, COUNTER) == "INC-4821 (2×, after “The outage is”)"


def test_over_fifty_compactions_it_keeps_its_budget_and_prefers_the_recent_and_repeated():
    checkpoint = None
    for number in range(50):
        said = [user(text=f"Now JOB-{number}-{job}") for job in range(30)]
        said += [user(text="Mind INC-4821")] * 16 * (number == 0)
        checkpoint = Checkpoint(0, "Talk.", 0, 0, appendix("Talk.", checkpoint, said, 200, COUNTER))
        assert COUNTER.count(checkpoint.appendix) <= 200
    assert "INC-4821 (16×" in checkpoint.appendix
    assert "JOB-49-29" in checkpoint.appendix
    assert "JOB-0-" not in checkpoint.appendix


def kept(summary, *texts, previous=None):
    said = [user(text=text) if isinstance(text, str) else text for text in texts]
    return {line.split(" (")[0] for line in appendix(summary, previous, said, 600, COUNTER).splitlines()}


TICKET = "The outage ticket is INC-4821."


@pytest.mark.parametrize(
    ("fact", "correction", "summary"),
    [
        (
            "The review is in room B-204.",
            "Scratch that, we moved to the annex.",
            "The review is in the annex.",
        ),
        ("The review is in B-204.", "We moved to the annex.", "The review is in the annex."),
        ("Staging uses port 8443.", "Sorry, I meant 9443.", "Staging uses 9443."),
        ("Staging uses port 8443.", "It is 9443, not 8443.", "Staging uses 9443."),
        ("Staging uses port 8443.", "We changed it from 8443 to 9443.", "Staging uses 9443."),
        ("The budget is $12,000.", "The budget is $9,500 now.", "They have $9,500."),
        ("We launch on May 4.", "Correction: June 12.", "They launch on June 12."),
        ("The launch is on March 12.", "legal needs longer, the 19th now", "The launch is on March 19."),
        ("预算是300万元。", "说错了，是200万元。", "预算200万元。"),
        ("评审在B-204开。", "刚才说的不算，改到附楼了。", "评审在附楼开。"),
        ("Staging uses port 8443.", "ugh, 8443 is taken. 9443 then", "Staging uses 9443."),
        ("The budget is $12,000.", "finance only gave us $9,500", "The budget is $9,500."),
        ("The review is in B-204.", "Fully booked. Let's do the annex", "The review is in the annex."),
        ("预算是300万元。", "财务只批了200万元", "预算200万元。"),
        ("评审在B-204开。", "被占了，去附楼吧", "评审在附楼开。"),
        ("端口是8443。", "端口从8443改成9443。", "端口是9443。"),
    ],
)
def test_a_corrected_string_is_not_added_back_and_others_are(fact, correction, summary):
    echo = replace(user(text=f"Noted: {fact}"), kind=Kind.ASSISTANT)
    assert kept(summary, fact, echo, TICKET, "Lunch, anyone?", correction) == {"INC-4821"}
    for earlier in (
        Checkpoint(0, fact, 0, 0),
        Checkpoint(0, "", 0, 0, appendix("", None, [user(text=fact)], 99, COUNTER)),
    ):
        assert kept(summary, TICKET, "Lunch, anyone?", correction, previous=earlier) == {"INC-4821"}


@pytest.mark.parametrize(
    ("later", "standing"),
    [
        (["Production uses port 9443."], {"8443", "9443"}),
        (["Sorry, I am late. We moved desks."], {"8443"}),
        (["Actually, is it 9443?"], {"8443", "9443"}),
        (["The range goes from 8443 to 9443."], {"8443", "9443"}),
        (["Make that 9443.", "No, 8443 after all."], {"8443"}),
    ],
)
def test_what_still_stands_is_kept(later, standing):
    assert kept("Talk.", "Staging uses port 8443.", *later) == standing


@pytest.mark.parametrize(
    ("later", "summary"),
    [
        ("Production uses port 9443.", "Production uses port 9443."),
        ("Dana looks after it", "Dana looks after the staging port."),
        ("Let's have lunch", "They talked of the staging port. They had lunch."),
    ],
)
def test_a_summary_that_only_dropped_a_string_does_not_replace_it(later, summary):
    assert kept(summary, "Staging uses port 8443.", later) == {"8443"}


@pytest.mark.parametrize(
    "line",
    ["2026-03-01T10:00:{n:02} INFO served req-{n}77", "  at app.run(main{n}.js:1{n})", "row-{n}a,{n}.50"],
)
def test_a_pasted_log_adds_nothing(line):
    log = "\n".join(line.format(n=n) for n in range(40))
    printed = [replace(user(text=log), kind=kind) for kind in (Kind.ATTACHMENT, Kind.TOOL)]
    pasted = [f"From v2.3.1:\n{log}\nSee INC-4821", f"```\n{log}\n```"]
    assert kept("Talk.", *pasted, *printed) == {"v2.3.1", "INC-4821"}


def test_a_line_that_someone_picked_out_and_a_tools_short_result_are_kept():
    result = replace(user(text="Created OPS-7731"), kind=Kind.TOOL)
    assert kept("Talk.", "It says: ERROR bad token ZX-99417", result) == {"ZX-99417", "OPS-7731"}
