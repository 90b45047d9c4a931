"""The licences of the third-party code that a package holds."""

import json
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# These are compiled in from their headers, so no library file stands for them.
HEADER_ONLY = {"cli11", "cpp-httplib", "fast_float", "libboost-headers", "nlohmann_json"}
# Packages that have their licence's text in the environment.
IN_ENVIRONMENT = {"libgcc": "gcc-libs", "libstdcxx": "libstdc++"}


@dataclass
class Part:
    name: str
    version: str
    licence: str
    texts: list[Path]


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def conda_parts(environment: Path, libraries: set[Path]) -> Iterator[Part]:
    shipped = {str(library) for library in libraries}
    for path in (environment / "conda-meta").glob("*.json"):
        record = json.loads(path.read_text())
        name = record["name"]
        if name in HEADER_ONLY or shipped.intersection(record["files"]):
            texts = files_under(Path(record["extracted_package_dir"], "info/licenses"))
            texts += files_under(environment / "share/licenses" / IN_ENVIRONMENT.get(name, name))
            yield Part(name, record["version"], record.get("license", "unknown"), texts)


def npm_parts(build: Path) -> Iterator[Part]:
    """The web UI's packages."""
    for modules in build.glob("src/server/web/web_assets/*/node_modules"):
        for path in (*modules.glob("*/package.json"), *modules.glob("@*/*/package.json")):
            record = json.loads(path.read_text())
            texts = sorted(path.parent.glob("LICEN[CS]E*", case_sensitive=False))
            name = record["name"].removeprefix("@").replace("/", "-")
            yield Part(name, record["version"], record.get("license", "unknown"), texts)


def write_licences(environment: Path, libraries: set[Path], build: Path, folder: Path) -> None:
    """A folder of texts for each part, and an index."""
    index = [
        "# Third-party code",
        "",
        "The libraries in `lib/` are conda-forge's builds, with their built-in search paths",
        "changed. Each is a separate file that another build of its version may replace.",
        "",
        "| Name | Version | Licence |",
        "| --- | --- | --- |",
    ]
    parts = [*conda_parts(environment, libraries), *npm_parts(build)]
    for part in sorted(parts, key=lambda part: part.name):
        index.append(f"| {part.name} | {part.version} | {part.licence} |")
        if not part.texts and part.licence != "blessing":  # SQLite is in the public domain.
            print(f"warning: found no licence text for {part.name}", file=sys.stderr)
        for number, text in enumerate(part.texts):
            (folder / part.name).mkdir(parents=True, exist_ok=True)
            is_first = all(text.name != other.name for other in part.texts[:number])
            name = text.name if is_first else f"{number}-{text.name}"
            shutil.copyfile(text, folder / part.name / name)
    folder.mkdir(exist_ok=True)
    (folder / "README.md").write_text("\n".join(index) + "\n")
