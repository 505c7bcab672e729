"""Vectors as they are stored, and how alike they are to a question's. Only imported where they are used."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.ports.search import Position

_NEARBY = range(-3, 3)  # a passage is on the subject if one of the three before it or the two after it is
_MOST_ALIKE = 200
_ROWS_AT_ONCE = 256  # so that their copy as floats stays in the processor's cache


def layout(dimensions: int) -> np.dtype[Any]:
    """How a vector is stored: a byte for each dimension, and the factor that gives it length 1."""
    return np.dtype([("scale", "<f4"), ("values", "i1", (dimensions,))])


def packed(vector: Sequence[float]) -> bytes:
    values = np.array(vector)
    values = np.rint(values / (np.abs(values).max() or 1) * 127)
    return np.array((1 / (np.linalg.norm(values) or 1), values), layout(len(vector))).tobytes()


@dataclass(frozen=True)
class Vectors:
    """The vectors of one conversation, in the order of their positions."""

    positions: NDArray[np.int64]
    rows: NDArray[Any]

    @classmethod
    def none(cls, dimensions: int) -> "Vectors":
        return cls(np.empty(0, np.int64), np.empty(0, layout(dimensions)))

    def plus(self, positions: Sequence[Position], stored: Sequence[bytes], limit: int) -> "Vectors":
        """A copy with these vectors added; the newest `limit` are kept."""
        joined = np.concatenate([self.positions, positions])
        whole = f"V{self.rows.itemsize}"  # numpy copies plain records many times faster than their fields
        rows = np.concatenate([self.rows.view(whole), np.frombuffer(b"".join(stored), whole)])
        order = np.argsort(joined, kind="stable")[-limit:]
        return Vectors(joined[order], rows[order].view(self.rows.dtype))

    def similarities(
        self, question: Sequence[float], first: Position, last: Position
    ) -> "Similarities | None":
        start, end = np.searchsorted(self.positions, [first, last + 1])
        if start == end:
            return None
        rows, asked = self.rows[start:end], np.array(question, np.float32)
        blocks = (rows["values"][at : at + _ROWS_AT_ONCE] for at in range(0, len(rows), _ROWS_AT_ONCE))
        alike = np.concatenate([block.astype(np.float32) @ asked for block in blocks]) * rows["scale"]
        # Models differ in how alike unrelated texts seem, so each is judged against the rest.
        own = (alike - alike.mean()) / (alike.std() or 1)
        padded = np.pad(own, (-_NEARBY[0], _NEARBY[-1]), mode="edge")
        nearby = np.max([padded[shift : shift + len(own)] for shift in range(len(_NEARBY))], axis=0)
        return Similarities(self.positions[start:end], own, nearby)


@dataclass(frozen=True)
class Similarities:
    """How similar to a question each passage and its best neighbour are, in standard deviations."""

    positions: NDArray[np.int64]
    own: NDArray[np.float32]
    nearby: NDArray[np.float32]

    def of(self, positions: Collection[Position]) -> tuple[dict[Position, float], dict[Position, float]]:
        """`own` and `nearby` of those positions that have a vector, and of the most similar of all."""
        wanted = np.sort(np.fromiter(positions, np.int64))
        places = np.searchsorted(self.positions[:-1], wanted)
        rest = max(0, len(self.own) - _MOST_ALIKE)
        chosen = np.zeros(len(self.own), bool)
        chosen[places[self.positions[places] == wanted]] = True
        chosen[np.argpartition(self.own + self.nearby, rest)[rest:]] = True
        found, own, nearby = (column[chosen].tolist() for column in (self.positions, self.own, self.nearby))
        return dict(zip(found, own, strict=True)), dict(zip(found, nearby, strict=True))
