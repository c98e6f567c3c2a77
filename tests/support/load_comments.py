"""Comments in any number, for the load and file benchmarks."""

from itertools import chain, count, cycle

from benchmarks.measuring import comments


def endless_comments():
    """English and Chinese by turns. A number makes each one unique."""
    texts = chain.from_iterable(zip(comments("en", 5_000), comments("zh", 5_000), strict=True))
    return (f"{text} {number}" for text, number in zip(cycle(texts), count()))
