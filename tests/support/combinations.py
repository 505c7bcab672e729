"""Keeps the usual run short: a test of behaviour runs on one of its platforms and databases.

Different tests take different ones. `--every-combination` runs each on all.
"""

import re
from collections import defaultdict
from zlib import crc32

SHARED_OUT = ("tests/bot/", "tests/e2e/", "tests/adapters/")
# These take 10 to 45 s each on a slow machine, and are left to `--every-combination`.
SLOW = (
    "test_every_message_is_answered_once_and_in_order_through_chaos",
    "test_the_matrix_standby_takes_over",
    "test_the_scheduler_deletes_an_idle_conversation",
    "test_an_installation_moves_to_postgresql",
    "test_it_outlasts_",
    "test_a_throttled_answer_is_sent_later_and_before_reactions",
    "test_stop_is_answered_while_a_finished_answer_waits_for_the_platform",
    "test_ending_it_in_mid_answer",
    "test_age_scopes_and_one_call_a_minute",
    "test_a_fan_out_of_sub_agents_is_bounded",
    "test_forty_large_results_fit_a_small_window",
    "test_restore_gives_back_the_request_that_it_would_have_been",
    "test_by_http_a_killed_stream_is_finished_in_its_message",
    "test_no_sequence_leaves_a_thread_stuck[3-",
    "test_a_person_goes_from_everywhere_and_is_not_read_in_again[matrix",
    "test_a_restart_keeps_the_open_question_and_the_finished_calls[matrix",
    "test_across_a_restart[matrix",
)
_DATABASE = re.compile(r"(?<=[\[-])(sqlite|postgresql)(?=[\]-])")
_PLATFORM = re.compile(r"(?<=[\[-])(slack|matrix|encrypted)(?=[\]-])")


def pytest_addoption(parser):
    parser.addoption("--every-combination", action="store_true", help="use all platforms and databases")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--every-combination") or config.getoption("-k"):
        return
    variants = defaultdict(list)
    for item in items:
        if not item.name.startswith(SLOW):
            variants[_common_name(item)].append(item)
    chosen = {_one_of(name, group) for name, group in variants.items()}
    config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
    items[:] = [item for item in items if item in chosen]


def _common_name(item):
    """What the variants of a test share, of which one is run."""
    if not item.nodeid.startswith(SHARED_OUT):
        return item.nodeid
    name = _DATABASE.sub("", item.nodeid)
    may_skip = {"only_on", "skip"} & set(item.function.__code__.co_names)  # on the platform that is chosen
    is_needed_on_all = may_skip or not name.startswith("tests/e2e/") or "test_main_flow" in name
    return name if is_needed_on_all else _PLATFORM.sub("", name)


def _one_of(name, group):
    """Each platform keeps to one database, so that a file's tests still share their processes."""
    paired = [item for item in group if re.search(r"slack-postgresql|(matrix|encrypted)-sqlite", item.name)]
    candidates = sorted(paired or group, key=lambda item: item.name)
    return candidates[crc32(name.encode()) % len(candidates)]
