"""Getting an answer after all: from a smaller form of a refused request, or from another model."""
