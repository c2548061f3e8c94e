"""`rotordx train envelope` and `rotordx evaluate envelope`."""


def add_commands(train, evaluate) -> None:
    pass
