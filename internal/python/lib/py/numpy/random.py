"""The parts of numpy.random that make no array."""


def seed(seed: object = None) -> None:
    """No layout depends on it."""
