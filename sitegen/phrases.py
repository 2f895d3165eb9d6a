"""What a reader is to be told, as a code with arguments. `site/text/phrase_words.py` has the words.

A phrase is a plain string, so it passes unchanged through JSON, caches and worker processes. Its form is a
JSON text sequence (RFC 7464), so `first + second` is two sentences. An argument may be another phrase.
"""

from collections.abc import Iterator

import msgspec

Arguments = dict[str, str | int]

_START = "\x1e"
_DECODER = msgspec.json.Decoder(tuple[str, Arguments])


def phrase(code: str, /, **arguments: str | int) -> str:
    return _START + msgspec.json.encode((code, arguments)).decode()


def read_phrases(text: str) -> tuple[str, list[tuple[str, Arguments]]]:
    """Return any plain text at the start, and the code and arguments of each sentence after it."""
    plain, *coded = text.split(_START)
    try:
        return plain, list(map(_DECODER.decode, coded))
    except msgspec.DecodeError:
        return text, []


def quoted_in(text: str) -> Iterator[str]:
    """Yield the names and other texts that a phrase would show."""
    plain, sentences = read_phrases(text)
    if plain:
        yield plain
    for _, arguments in sentences:
        for value in arguments.values():
            yield from quoted_in(value) if isinstance(value, str) else ()
