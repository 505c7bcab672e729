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
