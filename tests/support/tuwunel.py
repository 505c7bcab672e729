"""A proxy in front of Synapse that pages through a room as Tuwunel does.

There, a sync's `next_batch` is the position of the newest event itself, and /messages leaves out the events
at both `from` and `to`.
"""

from collections import defaultdict

from tests.support.proxy import altering


def paging_as_tuwunel(homeserver_url):
    newest = defaultdict(set)  # by next_batch: the last event of each room in that sync

    def alter(request, body):
        if request.path.endswith("/sync"):
            timelines = (
                room["timeline"]["events"] for room in body.get("rooms", {}).get("join", {}).values()
            )
            newest[body.get("next_batch")] |= {events[-1]["event_id"] for events in timelines if events}
        elif request.path.endswith("/messages"):
            hidden = {each for end in ("from", "to") for each in newest.get(request.query.get(end), ())}
            body["chunk"] = [event for event in body["chunk"] if event["event_id"] not in hidden]

    return altering(homeserver_url, alter)
