"""The findings of `docs check` in words. They are for the terminal, and so are not translated."""

from dataclasses import replace

from sitegen.catalog.docs_check import Checked
from sitegen.phrases import read_phrases

_WORDS = {
    "models_described": "Models described",
    "columns_described": "Columns described",
    "models_tested": "Models tested",
    "model_undescribed": "{model} has no description.",
    "model_untested": "{model} has no test.",
    "column_undescribed": "{model}.{column} has no description.",
    "column_missing": "{model}.{column} is documented, but there is no such column.",
    "column_meant": "Did you mean '{name}'?",
    "broken_link": "The link to {target} leads nowhere in the site.",
}


def checked_in_words(checked: Checked) -> Checked:
    return replace(
        checked,
        measures=[replace(each, title=_said(each.title)) for each in checked.measures],
        findings=[replace(each, message=_said(each.message)) for each in checked.findings],
    )


def _said(text: str) -> str:
    plain, sentences = read_phrases(text)
    return plain + " ".join(_WORDS[code].format_map(arguments) for code, arguments in sentences)
