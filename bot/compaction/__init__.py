"""Compaction: plan the cut, have a summary written, check it, and append a checkpoint."""
