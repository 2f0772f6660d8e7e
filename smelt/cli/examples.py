"""The examples that end each command's help. Their names are those of examples/bookshop."""


def examples(*commands: str) -> str:
    # click rewraps a paragraph unless it starts with a backspace.
    return "\n  ".join(["\b\nExamples:", *commands])
