"""Splits a Markdown page into its fenced blocks and its prose."""
import re

FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def read(path):
    with open(path, encoding="utf-8") as file:
        return file.read()


def line_at(text, offset):
    return text.count("\n", 0, offset) + 1


def blocks(text):
    """Each fenced block as its language, the number of its first line, and its lines."""
    for block in FENCE.finditer(text):
        yield block[1], line_at(text, block.start(2)), block[2].splitlines()


def prose(text):
    """The page with its fenced blocks blanked, so that lines keep their numbers."""
    return FENCE.sub(lambda block: "\n" * block[0].count("\n"), text)
