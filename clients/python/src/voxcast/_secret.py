"""Keeps tokens out of tracebacks, which notebooks save and which may show every local variable."""


class Secret(str):
    """Text that is or may hold a token. It is used like any other, but its `repr` does not show it."""

    def __repr__(self) -> str:
        return "<hidden>"


def hidden(text: str | None) -> Secret | None:
    return Secret(text) if text else None
