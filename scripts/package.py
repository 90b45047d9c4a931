"""Gather a build and everything it needs into one relocatable tree, and pack or install it."""

import argparse
import os
import platform
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from package_licences import write_licences

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = Path(os.environ["CONDA_PREFIX"])
MARIADB_PLUGINS = "lib/mariadb/plugin"

# Libraries hold paths in the environment that they were installed in. These are sent to the
# system's own files, and the others nowhere.
RELOCATIONS = {
    "/ssl/cacert.pem": "/etc/ssl/certs/ca-certificates.crt",  # curl
    "/ssl/cert.pem": "/etc/pki/tls/cert.pem",  # OpenSSL on Red Hat's systems,
    "/ssl/certs": "/etc/ssl/certs",  # and on the others.
    f"/{MARIADB_PLUGINS}": "$ORIGIN/plugin",
}

# What `skep ARGUMENTS` prints, by its place in the tree.
GENERATED = {
    "share/man/man1/skep.1": ["manual"],
    "share/bash-completion/completions/skep": ["completions", "bash"],
    "share/zsh/site-functions/_skep": ["completions", "zsh"],
    "share/fish/vendor_completions.d/skep.fish": ["completions", "fish"],
}


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def needed_libraries(binary: Path) -> set[Path]:
    """Those that it loads from the environment, by their paths in there."""
    listing = subprocess.check_output(["ldd", binary], text=True)
    if missing := re.findall(r"(\S+) => not found", listing):
        raise SystemExit(f"{binary} needs {', '.join(missing)}, which cannot be found")
    paths = {Path(os.path.normpath(path)) for path in re.findall(r"=> (/.*) \(0x", listing)}
    return {path.relative_to(ENVIRONMENT) for path in paths if path.is_relative_to(ENVIRONMENT)}


def set_run_path(binary: Path, folders: set[Path], tree: Path) -> None:
    relative = (os.path.relpath(tree / folder, binary.parent) for folder in sorted(folders))
    run_path = ":".join(f"$ORIGIN/{folder}" for folder in relative)
    with tempfile.NamedTemporaryFile("w") as script:
        script.write('file(RPATH_SET FILE "${binary}" NEW_RPATH "${run_path}")\n')
        script.flush()
        arguments = [f"-Dbinary={binary}", f"-Drun_path={run_path}", "-P", script.name]
        subprocess.run(["cmake", *arguments], stdout=subprocess.DEVNULL, check=True)


def relocate(library: Path) -> None:
    """Conda has left room after each such string, since it pads them all to one length."""
    prefix = os.fsencode(ENVIRONMENT)

    def replace(match: re.Match[bytes]) -> bytes:
        known = RELOCATIONS.get(os.fsdecode(match[1]))
        text = known.encode() if known else (prefix + match[1]).replace(prefix, b"/nonexistent")
        return text.ljust(len(match[0]), b"\0") if len(text) < len(match[0]) else match[0]

    before = library.read_bytes()
    if prefix in before:
        library.write_bytes(re.sub(re.escape(prefix) + rb"([^\0]*)\0+", replace, before))


def gather(build: Path, tree: Path) -> None:
    binaries = [build / "bin/skep", *sorted(build.glob("lib/libskep*.so"))]
    libraries: set[Path] = set()
    for binary in binaries:
        needed = needed_libraries(binary)
        libraries |= needed
        copy(binary, tree / binary.relative_to(build))
        set_run_path(tree / binary.relative_to(build), {path.parent for path in needed}, tree)
    # MySQL 8 logs in through these.
    for name in ("caching_sha2_password", "sha256_password", "client_ed25519"):
        plugin = Path(MARIADB_PLUGINS, f"{name}.so")
        libraries |= {plugin} | needed_libraries(ENVIRONMENT / plugin)
    for library in libraries:
        copy(ENVIRONMENT / library, tree / library)
        relocate(tree / library)

    # This ncurses names its folders in a way of its own, so it cannot read the system's.
    shutil.copytree(ENVIRONMENT / "share/terminfo", tree / "lib/terminfo", symlinks=True)
    for jar in build.glob("lib/*.jar"):
        copy(jar, tree / "lib" / jar.name)
    for folder in ("include", "docs", "examples"):
        for path in filter(Path.is_file, (ROOT / folder).rglob("*")):
            copy(path, tree / path.relative_to(ROOT))
    for name in ("README.md", "CHANGELOG.md", "LICENSE"):
        copy(ROOT / name, tree / name)
    for name, arguments in GENERATED.items():
        (tree / name).parent.mkdir(parents=True)
        (tree / name).write_bytes(subprocess.check_output([tree / "bin/skep", *arguments], env={}))
    write_licences(ENVIRONMENT, libraries, build, tree / "licences")


def pack(build: Path) -> None:
    version = subprocess.check_output([build / "bin/skep", "--version"], text=True).split()[-1]
    name = f"skep-{version}-linux-{platform.machine()}"
    archive = ROOT / "build/package" / f"{name}.tar.gz"
    archive.parent.mkdir(exist_ok=True)

    def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)

    with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
        gather(build, Path(scratch, name))
        with tarfile.open(Path(scratch, archive.name), "w:gz", compresslevel=4) as file:
            file.add(Path(scratch, name), name, filter=without_owner)
        Path(scratch, archive.name).replace(archive)
    print(archive)


def install(build: Path, prefix: Path) -> None:
    """The tree goes in PREFIX/lib/skep, where its libraries shadow nobody's, and is linked to."""
    tree = prefix / "lib/skep"
    if tree.exists() and not (tree / "bin/skep").exists():
        raise SystemExit(f"{tree} is not an installation of Skep; move it away")
    tree.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=tree.parent) as scratch:
        gather(build, Path(scratch, "new"))
        if tree.exists():
            tree.rename(Path(scratch, "old"))
        Path(scratch, "new").rename(tree)
    headers = (str(path.relative_to(tree)) for path in (tree / "include").rglob("*.h"))
    for name in ("bin/skep", *GENERATED, *headers):
        link = prefix / name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(os.path.relpath(tree.resolve() / name, link.parent.resolve()))
    print(prefix / "bin/skep")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--prefix", type=Path, help="install here, and write no archive")
    args = parser.parse_args()
    try:
        if args.prefix:
            install(args.build, args.prefix.absolute())
        else:
            pack(args.build)
    except PermissionError as error:
        raise SystemExit(f"cannot write {error.filename}: {error.strerror}") from None


if __name__ == "__main__":
    main()
