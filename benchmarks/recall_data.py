"""Reading labelled conversations in LoCoMo's form. None of them is part of this project.

LoCoMo and its labels are by Maharana et al., "Evaluating Very Long-Term Conversational Memory of LLM Agents"
(ACL 2024), under CC BY-NC 4.0. QMSum and its labels are by Zhong et al. (NAACL 2021), under the MIT licence.
"""

import gzip
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.domain.conversation import Entry, Kind

CATEGORIES = {1: "several turns", 2: "time", 3: "inference", 4: "one turn"}


@dataclass(frozen=True)
class Labelled:
    text: str
    category: int
    answer: str
    evidence: dict[int, Entry]  # by seq, in a thread that holds the conversation alone


def read_samples(path):
    return json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def labelled(sample, counter):
    """A conversation's entries, and its questions of categories 1 to 4 whose evidence all resolves."""
    entries = entries_of(sample["conversation"], counter)
    seqs = {turn: seq for seq, turn in enumerate(entries, 1)}
    questions = [
        Labelled(
            asked["question"],
            asked["category"],
            str(asked.get("answer", "")),
            {seqs[turn]: entries[turn] for turn in asked["evidence"]},
        )
        for asked in sample["qa"]
        if asked["category"] in CATEGORIES and asked.get("evidence") and set(asked["evidence"]) <= seqs.keys()
    ]
    return list(entries.values()), questions


def entries_of(conversation, counter):
    """A conversation's entries, by the data's id of each turn. Pictures and captions are left out."""
    entries = {}
    for session in filter(re.compile(r"session_\d+").fullmatch, conversation):
        began = datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(
            tzinfo=UTC
        )
        for turn in conversation[session]:
            text = turn["text"]
            entries[turn["dia_id"]] = Entry(
                Kind.USER, text, counter.count(text), began.timestamp(), speaker=turn["speaker"]
            )
    return entries
