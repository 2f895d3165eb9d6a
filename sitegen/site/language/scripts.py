"""The messages of the site's scripts, as the file that `page.js` looks them up in."""

import json

from sitegen.site.language.messages import Language

MESSAGES_URL = "data/messages.js"


def messages_file(language: Language) -> dict[str, bytes]:
    if not language.translations:
        return {}
    texts = json.dumps({key: language.translations[key] for key in language.for_scripts}, ensure_ascii=False)
    # The rule was checked to be arithmetic on `n` when it was read, and C's is also JavaScript's.
    script = f"window.MESSAGES = {{ pluralForm: (n) => Number({language.plural_rule}), texts: {texts} }};\n"
    return {MESSAGES_URL: script.encode()}
