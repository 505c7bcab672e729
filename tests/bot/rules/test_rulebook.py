"""Which rules apply where, and what they leave of the settings."""

import pytest

from bot.domain.approvers import Approvers
from bot.domain.button_sets import ButtonRules
from bot.domain.cards import NO, YES
from bot.domain.events import Person, Place
from bot.domain.settings import Settings
from bot.rules.directory import Directory
from bot.rules.rulebook import Rulebook
from longthread.config_file import ConfigError, load_config

ANN, BOB = Person("U1", "Ann", admin=True), Person("@bob:x.org", "Bob")
MODELS = {"A": {"fallback": "B"}, "B": {"fallback": "C"}, "C": {}}


def rulebook(models=MODELS, directory=None, **settings):
    listed = [
        {"id": f"id-{name}", "name": name, "base_url": "http://x", "context_window": 8192} | keys
        for name, keys in models.items()
    ]
    book = Rulebook(Settings(models=listed, **settings), store=None)
    book._directory = directory or Directory()
    return book


@pytest.mark.parametrize(
    ("listed", "fallbacks", "default", "summary", "embedder"),
    [
        (None, {"A": "B", "B": "C", "C": None}, "B", "B", "e"),
        (["c", "id-A"], {"A": "C", "C": None}, "A", None, None),
        (["A", "B", "E"], {"A": "B", "B": None}, "B", "B", "e"),
        ("C", {"C": None}, "C", None, None),
    ],
)
def test_no_way_is_left_to_a_model_that_is_not_listed(listed, fallbacks, default, summary, embedder):
    general = {"default_model": "B", "summary_model": "B", "recall": {"embedding_model": "e"}}
    book = rulebook(channels=[{"id": "c01", "models": listed}], **general)
    here = book.policy(Place("slack", "C01"), ANN).settings
    assert {model.title: model.fallback for model in here.models} == fallbacks
    assert (here.model_or_default(None).title, here.summary_model) == (default, summary)
    assert here.recall.embedding_model == embedder
    assert len(book.policy(Place("slack", "C02"), ANN).settings.models) == 3


def test_a_model_with_allow_serves_nobody_else():
    models = MODELS | {"B": {"fallback": "C", "allow": "@*:X.org"}}
    book = rulebook(models, summary_model="B", channels=[{"id": "C01", "models": ["B"]}])
    anns, bobs = (book.policy(Place("slack", "C02"), person).settings for person in (ANN, BOB))
    assert ([model.fallback for model in anns.models], anns.summary_model) == (["C", None], None)
    assert (len(bobs.models), bobs.summary_model) == (3, "B")
    assert [bool(book.policy(Place("slack", "C01"), each).refusal) for each in (ANN, BOB)] == [True, False]


@pytest.mark.parametrize(
    ("addresses", "predecessors", "room", "expected"),
    [
        ({"#a:x": ["!a"]}, {}, "!a", "by address"),
        ({"#a:x": ["!a"]}, {}, "!other", None),
        ({"#a:x": ["!a", "!now"]}, {}, "!a", "by address"),
        ({"#a:x": ["!b", "!now"]}, {}, "!b", "by id"),
        ({"#a:x": ["!a"]}, {"!b2": "!b", "!b3": "!b2"}, "!b3", "by id"),
        ({"#a:x": ["!a"]}, {"!b": "!b0"}, "!b0", "by id"),
        ({"#a:x": ["!a"]}, {"!b": "!a"}, "!b", "by id"),
        ({"#a:x": ["!a"]}, {"!p": "!q", "!q": "!p"}, "!p", None),
        ({"#a:x": ["!b"]}, {}, "!b", "the same room"),
        ({}, {}, "!other", "has not been found"),
        ({}, {}, "!b", "by id"),
        ({}, {}, "C01", None),
    ],
)
def test_a_room_is_found_under_any_name_or_else_no_model_is_called(addresses, predecessors, room, expected):
    channels = [{"id": "#a:x", "instructions": "by address"}, {"id": "!b", "instructions": "by id"}]
    policy = rulebook(directory=Directory(addresses, predecessors), channels=channels).policy(
        Place("", room), BOB
    )
    found = policy.refusal or (policy.rules and policy.rules.instructions)
    assert expected in found if expected else found is None


@pytest.mark.parametrize(
    ("here", "expected"),
    [("C01", [{2}, {2}]), ("C02", [set(), set()]), ("C03", [{2}, {1, 2}])],
)
def test_a_copy_keeps_the_models_of_its_channel(here, expected):
    book = rulebook(channels=[{"id": "C01", "models": ["B", "A"]}, {"id": "C02", "models": ["B"]}])
    place = Place("slack", here)
    restrictions = book.restrictions(place, book.policy(place, ANN))
    restrictions.note([("slack C01 1.0", 1), ("slack C02 1.0", 2), ("slack C04 1.0", 3)])
    assert restrictions.withheld_from("B") == set()
    assert [restrictions.withheld_from(model) for model in ("A", None)] == expected


def test_a_copy_that_only_the_embedding_model_may_not_get_stays_in_summaries():
    book = rulebook({"A": {}}, channels=[{"id": "C01", "models": ["A"]}], recall={"embedding_model": "e"})
    place = Place("slack", "C02")
    restrictions = book.restrictions(place, book.policy(place, ANN))
    restrictions.note([("slack C01 1.0", 1), ("slack C01 2.0", 2)])
    assert (restrictions.withheld_from(None), restrictions.withheld_from("e")) == (set(), {1, 2})
    assert [restrictions.inherited("A", floor) for floor in (0, 2)] == [("slack C01 derived",), ()]


@pytest.mark.parametrize(
    ("person", "channel", "limits"),
    [(BOB, "C02", [1, 2, 3]), (ANN, "C02", [2, 3, 10]), (BOB, "!new", [1, 2, 30]), (ANN, "C01", [3, 10, 20])],
)
def test_a_budget_for_some_replaces_the_general_one_of_its_kind(person, channel, limits):
    budgets = [
        {"per": "person", "period": "day", "tokens": 1},
        {"per": "person", "period": "month", "tokens": 2},
        {"per": "channel", "period": "day", "tokens": 3},
        {"per": "person", "period": "day", "tokens": 10, "people": ["u1"]},
        {"per": "person", "period": "month", "tokens": 20, "people": ["U1"], "channels": ["C01"]},
        {"per": "channel", "period": "day", "tokens": 30, "channels": ["#a:x"]},
    ]
    book = rulebook(directory=Directory({"#a:x": ["!old"]}, {"!new": "!old"}), limits={"budgets": budgets})
    assert [each.tokens for each in book.policy(Place("", channel), person).settings.limits.budgets] == limits


@pytest.mark.parametrize(
    ("lists", "may_approve", "may_refuse"),
    [
        ([["U2", "U3"]], "U3", "U1 U2 U3"),
        ([["U1", "U3"], ["U3", "U4"]], "U3", "U1 U2 U3"),
        ([["*"]], "U1 U3 U4", "U1 U2 U3 U4"),
        ([], "U1 U2", "U1 U2"),
    ],
)
def test_who_may_answer_when_u2_asks_and_u1_is_an_admin(lists, may_approve, may_refuse):
    rules = ButtonRules((), {}, "U2", approvers=Approvers(lists, "U2") if lists else None)
    people = [ANN, *(Person(f"U{number}", "") for number in (2, 3, 4))]
    admitted = [" ".join(each.id for each in people if rules.admit(each, icon)) for icon in (YES, NO)]
    assert admitted == [may_approve, may_refuse]


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ('id = "#general"', "channels[1].id[1]: must be a Slack channel ID"),
        ('id = "general"', "channels[1].id[1]: must be a Slack channel ID"),
        ("id = []", "channels[1].id: must not be empty"),
        ('id = "C01"\nmodels = []', "channels[1].models: must not be empty"),
        ('id = "C01"\nmodels = ["Locl"]', 'no model has the name or id "Locl". Did you mean Local?'),
        ('id = "C01"\nmodels = ["small"]', "channels[1].models: needs a model that can answer"),
        ('id = "C01"\nmodels = ["Local"]\ndefault_model = "Cloud"', "is not among this entry's models"),
        ('id = "C01"\napprovers = ["ursula"]', "channels[1].approvers[1]: must be a Slack member ID"),
        ('id = "C01"\n[[channels]]\nid = ["C02", " c01"]', 'channels[2].id: "C01" has rules in an earlier'),
    ],
)
def test_rules_that_could_not_hold_are_refused(tmp_path, keys, fault):
    models = (
        f'[[models]]\nid = "{name}"\nbase_url = "http://x"\ncontext_window = 8192\n'
        for name in ("Local", "Cloud")
    )
    path = tmp_path / "longthread.toml"
    path.write_text(f'{"".join(models)}[recall]\nembedding_model = "small"\n[[channels]]\n{keys}')
    with pytest.raises(ConfigError) as raised:
        load_config(path)
    [only] = raised.value.faults
    assert fault in only


def test_an_id_that_two_models_share_does_not_say_which_a_channel_may_use(tmp_path):
    models = (
        f'[[models]]\nid = "llama"\nname = "{name}"\nbase_url = "http://x"\ncontext_window = 8192\n'
        for name in ("Cloud", "Local")
    )
    path = tmp_path / "longthread.toml"
    path.write_text(f'{"".join(models)}[[channels]]\nid = "C01"\nmodels = [" Llama"]')
    with pytest.raises(ConfigError, match="is the id of Cloud and Local"):
        load_config(path)
