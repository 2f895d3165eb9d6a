"""Installing the other tools, each in an environment of its own."""

import io
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import Tool

ROOT = Path(__file__).parent.parent
HOME = ROOT / ".venv-peers"
DUCKDB_OF_DBT_2 = "1.5.1"
EARLIER_RELEASE, _EARLIER_COMMIT = "0.2.0", "73505fc"


@dataclass(frozen=True)
class Peers:
    dbt_1: Tool
    dbt_2: Tool
    python_of_dbt_2: Tool  # makes projects in a format that its DuckDB can open
    colibri: Tool
    earlier: Tool  # sitegen's last release


def install() -> Peers:
    subprocess.run(["make", "--silent", ".venv-dbt/.installed"], cwd=ROOT, check=True)
    dbt_2 = _environment("dbt-2", "dbt-core==2.0.0a4", f"duckdb=={DUCKDB_OF_DBT_2}", "pyyaml")
    colibri = _environment("colibri", "dbt-colibri==0.3.7", "sqlglot==30.17.*")
    driver = _duckdb_driver()
    env = {"LD_LIBRARY_PATH": str(driver / "lib"), "ADBC_DRIVER_PATH": str(driver)}
    return Peers(
        Tool([ROOT / ".venv-dbt/bin/dbt"]),
        Tool([dbt_2 / "dbt"], env),
        Tool([dbt_2 / "python"]),
        Tool([colibri / "colibri"]),
        earlier_release(),
    )


def earlier_release() -> Tool:
    """Its code from git, on today's libraries."""
    folder = HOME / f"sitegen-{EARLIER_RELEASE}"
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", "--format=zip", _EARLIER_COMMIT], cwd=ROOT)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    return Tool([sys.executable, "-P", "-m", "sitegen"], {"PYTHONPATH": str(folder)})


def _environment(name: str, *requirements: str) -> Path:
    folder = HOME / name
    if not (folder / ".installed").exists():
        print(f"Installing {name}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run(
            [folder / "bin/pip", "install", "--quiet", "--disable-pip-version-check", *requirements],
            check=True,
        )
        (folder / ".installed").touch()
    return folder / "bin"


def _duckdb_driver() -> Path:
    """dbt 2 reaches DuckDB through an ADBC driver, which its wheel does not hold."""
    folder = HOME / "libduckdb"
    manifest = folder / "duckdb.toml"
    if not manifest.exists():
        if not shutil.which("micromamba"):
            raise SystemExit("dbt 2 needs conda-forge's libduckdb. Install micromamba, and run this again.")
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", folder, "--channel", "conda-forge"]
        subprocess.run([*create, f"libduckdb={DUCKDB_OF_DBT_2}"], check=True)
        library = next(folder.glob("lib/libduckdb.*"))
        driver = f'[Driver]\nentrypoint = "duckdb_adbc_init"\nshared = "{library}"\n'
        manifest.write_text(f'manifest_version = 1\nname = "duckdb"\n{driver}')
    return folder
