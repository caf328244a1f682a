"""Runs clang-tidy on all cores, and skips what has passed before with the same content.

Usage, from the checkout: tidy.py BUILD_FOLDER FILE...
A header is checked through a source file that includes it.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path.cwd()
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "understudy" / "tidy"
INCLUDE = re.compile(rb'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)


@cache
def includes(file: Path) -> list[Path]:
    names = [name.decode() for name in INCLUDE.findall(file.read_bytes())]
    return [folder / name for name in names for folder in (Path(), file.parent) if (folder / name).is_file()]


def with_headers(source: Path) -> set[Path]:
    found = {source}
    waiting = [source]
    while waiting:
        new = set(includes(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def sources_for(files: list[Path], compiled: list[Path]) -> list[Path]:
    sources = [file for file in files if file.suffix == ".cpp"]
    covered = {file for source in sources for file in with_headers(source)}
    for header in files:
        if header not in covered:
            users = [source for source in compiled if header in with_headers(source)]
            sources += sorted(users, key=lambda source: source.stem != header.stem)[:1]
    return list(dict.fromkeys(sources))


def record_of(source: Path, command: str, tool: bytes) -> Path:
    """The file whose existence says that this content has passed, in whichever folder it is checked out."""
    flags = command.replace(str(ROOT), "").replace("-Werror", "").split()
    digest = hashlib.sha256(tool + " ".join(flags).encode())
    for file in sorted(with_headers(source)):
        digest.update(bytes(file) + b"\0" + file.read_bytes())
    return PASSED / digest.hexdigest()


def check(build: Path, source: Path, record: Path) -> bool:
    # A test's generated code is not ours to check, and need not have been built.
    stand_ins = build / "lint"
    for name in INCLUDE.findall(source.read_bytes()):
        if name.endswith(b".moc"):
            stand_ins.mkdir(exist_ok=True)
            (stand_ins / name.decode()).touch()
    extra = ["--extra-arg=-w", f"--extra-arg-before=-iquote{stand_ins}"]
    result = subprocess.run(
        ["clang-tidy", "--quiet", "-p", str(build), *extra, str(source)], capture_output=True, text=True, check=False
    )
    if result.returncode == 0:
        record.touch()
    else:
        print(result.stdout or result.stderr, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    subprocess.run(["ninja", "-C", str(build), "build.ninja"], stdout=subprocess.DEVNULL, check=True)
    commands = {
        Path(entry["file"]).relative_to(ROOT): entry["command"]
        for entry in json.loads((build / "compile_commands.json").read_text())
        if Path(entry["file"]).is_relative_to(ROOT) and not Path(entry["file"]).is_relative_to(build)
    }
    version = subprocess.check_output(["clang-tidy", "--version"]).split(b"Host CPU")[0]
    tool = version + Path(".clang-tidy").read_bytes()
    sources = sources_for([Path(name) for name in sys.argv[2:]], list(commands))
    records = {source: record_of(source, commands.get(source, ""), tool) for source in sources}
    due = [source for source in sources if not records[source].exists()]
    print(f"clang-tidy: {len(due)} to check, {len(sources) - len(due)} unchanged", flush=True)
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda source: check(build, source, records[source]), due))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
