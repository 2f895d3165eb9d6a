"""Environment variables whose values may be used in profiles and package files, but never shown."""

import os

SECRET_PREFIX = "DBT_ENV_SECRET"
MASK = "*****"


def secret_values() -> list[str]:
    """Longest first, so that a secret which contains another is masked whole."""
    names = [name for name in os.environ if name.startswith(SECRET_PREFIX)]
    return sorted((os.environ[name] for name in names if os.environ[name].strip()), key=len, reverse=True)


def mask_secrets(text: str, secrets: list[str] | None = None) -> str:
    for secret in secret_values() if secrets is None else secrets:
        text = text.replace(secret, MASK)
    return text
