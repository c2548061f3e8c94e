"""The answers for a record's windows, pooled into one vote."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from app.bearing.window.guard import Guard
from app.samples import Float32


class Vote(NamedTuple):
    """What a record's windows say together.

    `top` is the class with the greatest mean probability, and `distance` that of the windows'
    mean features from it. `familiar` counts the windows within the guard of their own top class.
    `support` is the mean probability of the top class's fault, counting only those.
    """

    probabilities: list[float]
    top: int
    familiar: int
    support: float
    distance: float


def pool(
    probabilities: Float32, found: Float32, *, records: int, guard: Guard, same_fault: Float32
) -> Iterator[Vote]:
    """One vote for each of `records` equally long runs of windows.

    `same_fault[i, j]` is 1 where classes i and j name one fault.
    """
    top = probabilities.argmax(axis=1)
    distance = guard.distance(found, top)
    familiar = distance <= guard.window_limit
    backing = probabilities * familiar[:, None]
    if len(probabilities) > records:
        probabilities, backing, found = (
            part.reshape(records, -1, part.shape[1]).mean(axis=1, dtype=float).astype(np.float32)
            for part in (probabilities, backing, found)
        )
        top = probabilities.argmax(axis=1)
        distance = guard.distance(found, top)
        familiar = familiar.reshape(records, -1).sum(axis=1)
    support = np.minimum(np.vecdot(backing, same_fault[top]), 1)
    columns = (probabilities, top, familiar, support, distance)
    return map(Vote, *(column.tolist() for column in columns))
