"""Which tests `make quick` runs. The rule names none, so a new file joins in by itself."""

from collections import Counter

ONE_IN = 50


def quick_sample(items):
    """Yield every test that has no temporary folder, and so no project of its own to build.

    Of the rest, yield each file's first and then one in `ONE_IN`. A test marked `slow` is never yielded.
    """
    seen = Counter()
    for item in items:
        if item.get_closest_marker("slow"):
            continue
        has_folder = "tmp_path_factory" in item.fixturenames
        if not has_folder or seen[item.path] % ONE_IN == 0:
            yield item
        seen[item.path] += has_folder
