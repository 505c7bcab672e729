"""The guided tour: a fact is said, compacted away, and recalled."""

from typing import NamedTuple

COMMAND = "!tour"

# Long enough for any model's summary to be shorter, which a compaction needs.
_NOTES = (
    "Here are my notes from the meeting. The shop was slow again during the sale, because all orders go "
    "through a single server. We agreed to put a load balancer in front of it, and to add a second server "
    "before the next sale. Search has been returning products that are sold out, since its index is rebuilt "
    "only at night, and customers have started to complain. The nightly backup works, but nobody has ever "
    "tried to restore from it. The new checkout page is ready for review, though its error messages still "
    "have to be translated. Support would like to see an order's history without asking an engineer. The "
    "certificate for the shop runs out next month, and renewing it is still done by hand. The warehouse "
    "asked for larger labels, because its scanners often miss the small ones. Moving the newsletter to "
    "another provider can wait until spring. In one sentence, what should we do first?"
)


class Step(NamedTuple):
    explanation: str
    line: str


STEPS = (
    Step(
        "Someone mentions a detail in passing.",
        "We keep the spare key in the blue teapot. In one sentence, is that a good hiding place?",
    ),
    Step("The talk moves on. Under each answer, ctx shows how full the model's window is.", _NOTES),
    Step(
        "One more turn, since a compaction keeps the latest one word for word.",
        "In one sentence, what does a load balancer do?",
    ),
    Step(
        "When the window fills, the bot replaces the older messages with a summary. We ask for that now.",
        "!compact",
    ),
    Step(
        "A summary may drop any detail. So each question brings back the original messages that match it.",
        "Where do we keep the spare key?",
    ),
)
ENDING = "That was the tour. !summary shows the summary, and !recall WORDS searches the originals."
