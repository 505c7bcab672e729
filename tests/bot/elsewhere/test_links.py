import pytest

from adapters.matrix.links import permalinks_in as in_matrix
from adapters.slack.links import permalinks_in as on_slack

SLACK, TS, ROOT = "https://acme.slack.com/archives/C012AB/p1700000000123456", "1700000000.123456", "1699.5"


@pytest.mark.parametrize(
    ("text", "threads"),
    [
        (f"see {SLACK}.", [""]),
        (f"this ({SLACK}?thread_ts={ROOT}&cid=C012AB)?", [ROOT]),
        (f"看{SLACK}?cid=C012AB&thread_ts={ROOT}这个", [ROOT]),
        (f"{SLACK.replace('acme', 'acme.enterprise')} {SLACK.upper()}", ["", ""]),
        (SLACK.replace("slack.com", "slack.com.example.org"), []),
        ("https://acme.slack.com/archives/C012AB", []),
    ],
)
def test_slack_links(text, threads):
    found = [
        (link.channel, link.message_id, link.thread) for link in on_slack("https://acme.slack.com/", text)
    ]
    assert found == [("C012AB", TS, thread) for thread in threads]


@pytest.mark.parametrize(
    ("address", "found"),
    [
        ("!a:x.org/$e_f-g?via=x.org&via=y.org", [("!a:x.org", "$e_f-g")]),
        ("%21a%3Ax.org/%24e", [("!a:x.org", "$e")]),
        ("!noServer/$ends-in-", [("!noServer", "$ends-in-")]),
        ("#ops:x.org/$e:x.org", [("#ops:x.org", "$e:x.org")]),
        ("!a:x.org/$e%2Ff+g", [("!a:x.org", "$e/f+g")]),
        ("!a:x.org?via=x.org", []),
        ("@ann:x.org", []),
    ],
)
@pytest.mark.parametrize("around", ["{}", "[this]({}), or", "See {}.", "看{}这个"])
def test_matrix_links(address, found, around):
    links = in_matrix(around.format(f"https://matrix.to/#/{address}"))
    assert [(link.channel, link.message_id) for link in links] == found
