"""What each signal adds to a passage's score. `benchmarks/recall_fit.py` fits and prints these tables.

A score is the logarithm of the odds that the passage holds the answer: 0.7 makes it twice as likely, and 2.3
ten times. Where there are embeddings, the table `meaning` is added to the other. That one is estimated: a
fit on personal chat alone finds no more, and takes most of the weight from stretches, which meetings need.
"""

WEIGHTS = {
    "always": {
        "words": 4.32,
        "stretch": 3.02,
        "speaker": 1.52,
        "speaker_nearby": 1.51,
        "date": 4.55,
        "answer": 0.43,
        "filler": -2.59,
    },
    "meaning": {"words": -1.7, "stretch": -1.0, "similar": 0.27, "similar_nearby": 0.73},
}

# The same for the odds that a remark corrects a fact. `benchmarks/recall_fit_corrections.py` prints it.
CORRECTION = {
    "base": -6.84,
    "long": -1.75,
    "novelty": 3.95,
    "retraction": 1.69,
    "choice": 1.01,
    "clauses": 1.19,
    "distance": -0.42,
    "same_speaker": 0.94,
    "same_kind": 2.54,
    "shared_word": 1.61,
}
