import pytest

from bot.compaction.audit import appendix, exact_strings, mark_invented
from bot.domain.conversation import Checkpoint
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
