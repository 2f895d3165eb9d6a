"""Putting a phrase into the current language."""

from typing import TypeVar, cast

from msgspec import Struct
from msgspec.structs import asdict, replace

from sitegen.phrases import Arguments, read_phrases
from sitegen.site.language.messages import N_, Np_, _, cached_by_language, current_language
from sitegen.site.text.check_words import CHECKS
from sitegen.site.text.formatting import join_sentences
from sitegen.site.text.result_words import DOUBTS, ERRORS, PROBLEMS, SUBJECTS
from sitegen.site.text.review_words import FINDINGS
from sitegen.site.text.sql_words import COMPILED, LINEAGE, REFUSALS

T = TypeVar("T")

_DETAILS = {
    "enforced": Np_("contract", "enforced"),
    "latest_version": N_("{version} (the latest)"),
    "other_version": N_("{version} (the latest is {latest})"),
}
WORDS = LINEAGE | COMPILED | REFUSALS | PROBLEMS | ERRORS | SUBJECTS | CHECKS | FINDINGS | _DETAILS


@cached_by_language
def said(text: str) -> str:
    """Text that is no phrase stays as it is, such as a name, or a note that an earlier release stored."""
    plain, sentences = read_phrases(text)
    return join_sentences([plain, *(_sentence(*each) for each in sentences)])


def in_words(value: T) -> T:
    """A report, or any part of one, with each phrase replaced by its words."""
    if isinstance(value, str):
        return cast(T, said(value))
    if isinstance(value, Struct):
        return replace(value, **{name: in_words(each) for name, each in asdict(value).items()})
    return cast(T, list(map(in_words, value))) if isinstance(value, list) else value


def _sentence(code: str, arguments: Arguments) -> str:
    values = {name: said(str(value)) for name, value in arguments.items()}
    if code == "as_clause":
        return _as_clause(values["sentence"])
    if forms := DOUBTS.get(code):
        otherwise = "" if values["result"] == "trouble" else next(iter(forms.values()))
        return _(forms.get(values["result"], otherwise), **values)
    # A later release's history may hold a code that is new. A last argument may be empty.
    return _(WORDS.get(code, code), **values).rstrip(" ")


def _as_clause(sentence: str) -> str:
    clause = sentence.rstrip(".。")
    return clause[:1].lower() + clause[1:] if current_language().code == "en" else clause
