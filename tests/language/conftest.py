import functools
import shutil
from pathlib import Path

import pytest

from tests.gitsupport import commit
from tests.language.support import PSEUDO, pseudo_catalog
from tests.pages.support import Site
from tests.support import Project

SOURCES = """
create schema pos_raw;
create table pos_raw.raw_sales as
  select n as sale_id, n % 2 + 1 as shop_id, n || '_@' as guest_mail, n as net_price,
         now()::timestamp - interval 5 day as sold_at
  from range(1500) numbers(n);
create table pos_raw.raw_refunds as from pos_raw.raw_sales;
create table pos_raw.raw_tips as from pos_raw.raw_sales;
"""
REVIEW = ("--base", "HEAD", "--data", "--samples")


@pytest.fixture(scope="session")
def teahouse(tmp_path_factory):
    """It has a past, uncommitted edits, and a theme that adds the pseudo-language."""
    project = Project(shutil.copytree(Path(__file__).parent / "teahouse", tmp_path_factory.mktemp("x") / "p"))
    project.write({".gitignore": "target\nlogs\n.sitegen\n*.duckdb\nsitegen.yml\n"})
    project.write({f"our_theme/locales/{PSEUDO}.po": pseudo_catalog()})
    project.rows(SOURCES, "tea_db.duckdb")
    commit(project.root)
    project.run("docs", "generate", "--build", code=1)
    sales = (project.root / "models/tea_marts/fct_sales.sql").read_text()
    return project.write(
        {
            "macros/with_tax.sql": "{% macro with_tax(net_price) %}{{ net_price }} * 1.08{% endmacro %}",
            "models/tea_marts/fct_sales.sql": sales.replace(
                "select sale_id", "select nullif(sale_id, 7) as sale_id, 1 as new_one"
            ),
        }
    )


@pytest.fixture(scope="session")
def site_in(teahouse, tmp_path_factory):
    """Each site is made from the caches that the one before left, so words must not linger in them."""

    @functools.cache
    def site_in(language):
        teahouse.write({"sitegen.yml": f"language: {language}\ntheme: our_theme"})
        teahouse.run("docs", "generate", *REVIEW, "--column-stats", code=1)
        return Site(
            shutil.copytree(teahouse.root / "target/site", tmp_path_factory.mktemp(language) / "site")
        )

    return site_in
