"""How well a question's terms are covered: in and beside each passage, and in each stretch of talk."""

from collections import Counter, defaultdict
from collections.abc import Collection

from bot.ports.search import STRIDE, Position
from bot.recall.lookup import Match, Matches, rarity

# A term counts in part for the passages around it, since people do not repeat what the talk is about.
_LENT_TO_ENTRIES = {1: 0.7, 2: 0.5, 3: 0.35, 4: 0.25, -1: 0.5, -2: 0.25}
_LENT_TO_PARTS = {1: 0.6, -1: 0.5, STRIDE + 1: 0.6}  # the last is how a long answer goes on
# Least first, as (share, distance, whether that is counted from the start of the lender's entry).
_LENT = sorted(
    [(share, distance * STRIDE, True) for distance, share in _LENT_TO_ENTRIES.items()]
    + [(share, distance, distance > STRIDE) for distance, share in _LENT_TO_PARTS.items()]
)
_FULL_COVER = 3.0  # the least weight that counts as a full match: one word in a twentieth of all passages
_MOST_COVERED = 500  # the rest have no chance, and would only cost time

BLOCK = 12 * STRIDE  # a stretch is two adjacent blocks of twelve entries
_SATURATION = 1.2  # BM25's k1

Scores = dict[Position, float]


def nearby(terms: list[Match], own: Scores, lenders: set[Position]) -> Scores:
    """From 0 to 1, the weight of the terms in and beside each passage. Each counts where it is nearest.

    Some of the positions beside may not exist. Reading tells.
    """
    cover = defaultdict(float, own)
    for match in terms:
        lending = match.positions & lenders
        starts = [lender - lender % STRIDE for lender in lending]
        shares = {
            origin + distance: share
            for share, distance, from_start in _LENT
            for origin in (starts if from_start else lending)
            if from_start or origin % STRIDE + distance >= 0
        }
        for position in shares.keys() - match.positions:
            cover[position] += match.weight * shares[position]
    best = sorted(cover.values())[-_MOST_COVERED:] or [0]
    least, full = best[0], max(_FULL_COVER, best[-1])
    return {position: weight / full for position, weight in cover.items() if weight >= least}


def stretches(matches: Matches, around: Collection[Position]) -> dict[int, float]:
    """From 0 to 1, for the blocks at and beside these passages, the BM25 score of their two stretches."""
    firsts = {position // BLOCK - back for position in around for back in (0, 1)}
    by_first: dict[int, float] = defaultdict(float)
    total = matches.entries * STRIDE / BLOCK + 2
    for match in matches.terms:
        if not (match.is_keyword and match.positions):
            continue
        blocks = [position // BLOCK for position in match.positions]
        counts = Counter(blocks + [block - 1 for block in blocks])
        # A word that fills one discussion is rarer, among stretches, than one that is scattered over all.
        weight = rarity(min(total, len(counts) * match.count / len(blocks)), total)
        for first in counts.keys() & firsts:
            by_first[first] += weight * counts[first] / (counts[first] + _SATURATION)
    by_block: dict[int, float] = defaultdict(float, by_first)
    for first, score in by_first.items():
        by_block[first + 1] += score
    best = max(by_block.values(), default=0)
    return {block: score / best for block, score in by_block.items()}
