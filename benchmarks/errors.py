"""The benchmarks' one error."""


class Unmeasurable(Exception):
    """A server that doesn't start or answers wrongly. Its speed means nothing."""
