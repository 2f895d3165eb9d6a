import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegen.errors import SitegenError
from sitegen.project.deps.versions import parse_bound, parse_version, satisfies


@pytest.mark.parametrize(
    ("version", "bounds", "expected"),
    [
        ("1.10.0", [">=1.9.0", "<2.0.0"], True),
        ("1.10.0", [">=1.9.0,<1.10.0"], False),
        ("1.0.0", ["1.0.0"], True),
        ("1.0.1", ["=1.0.0"], False),
        ("1.0.0+build.5", ["1.0.0"], True),
        ("2.0.0-b1", ["<2.0.0"], False),
        ("2.0.0-b1", ["<2.0.0-b2"], True),
        ("2.0.0-b1", [">=2.0.0"], False),
        ("1.0.0-b10", [">1.0.0b2"], True),
        ("1.0.0", [">1.0.0-rc1"], True),
        ("1.0.0", [], True),
    ],
)
def test_ranges(version, bounds, expected):
    assert satisfies(version, bounds) is expected


@given(st.lists(st.tuples(*[st.integers(0, 120)] * 3)))
def test_versions_sort_by_number(releases):
    texts = [".".join(map(str, release)) for release in sorted(releases)]
    assert sorted(sorted(texts), key=parse_version) == texts


@given(st.text("0123456789.<>=-+ab~^ ²", max_size=14))
def test_any_text_is_a_bound_or_is_explained(text):
    try:
        assert len(parse_bound(text).version.release) == 3
    except SitegenError as error:
        assert text in error.cause
