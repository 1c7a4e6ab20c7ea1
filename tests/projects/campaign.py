#!/usr/bin/env python3
"""Builds real projects with `svc cc` under Debian's flags, and runs their own tests.

    campaign.py SVC [--quick] [--install] [NAME...]

Where a project's tests fail, it is built with gcc too, and passes if no test fails only with svc.
The sources are Debian's, as its patches leave them.
"""

import argparse
import os
import pwd
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

# Some packages have no source in the release before this one.
EXTRA_SUITE = "trixie"
TOOLS = "dpkg-dev make cmake ninja-build meson autoconf automake libtool pkg-config iproute2"
IS_ROOT = os.getuid() == 0


@dataclass
class Project:
    name: str
    package: str
    system: str
    build: str
    test: str
    # These patterns match once for each test that passed or failed. In `passed`, a group holds a
    # number of tests instead; in `failed`, it holds the test's name.
    passed: str
    failed: str = r"^(?:FAIL|ERROR): (\S+)"
    # For a long suite, the command that runs only the tests that `$FAILED` names.
    retest: str = ""
    needs: str = ""
    most_seconds: int = 120
    is_quick: bool = False
    opens_sockets: bool = False


@dataclass
class Outcome:
    is_built: bool
    is_clean: bool
    passed: int
    failed: set[str]


class Sources:
    """Debian's source packages, with lists of their own so that the machine's stay as they are."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
        self.options = [
            f"-oDir::Etc::sourcelist={folder}/sources.list",
            "-oDir::Etc::sourceparts=-",
            f"-oDir::State::lists={folder}/lists",
            f"-oDir::Cache={folder}",
            f"-oAPT::Sandbox::User={pwd.getpwuid(os.getuid()).pw_name}",
        ]
        self.is_updated = False

    def update(self) -> None:
        query = ["--format", "$(REPO_URI) $(RELEASE)", "Origin: Debian", "Created-By: Packages"]
        places = set(output_of(["apt-get", "indextargets", *query]).splitlines())
        main = min(places, key=len).split()[0]
        key = "[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
        lines = [f"deb-src {key} {place} main\n" for place in [*places, f"{main} {EXTRA_SUITE}"]]
        (self.folder / "sources.list").write_text("".join(sorted(set(lines))))
        subprocess.run(["apt-get", *self.options, "-qq", "update"], check=True)
        self.is_updated = True

    def fetch(self, package: str) -> Path:
        """The `.dsc` file of the oldest version that can be had."""
        done = self.folder / f"{package}.fetched"
        if not done.exists():
            if not self.is_updated:
                self.update()
            done.write_text(self.download(package))
        return self.folder / f"{package}_{done.read_text().split(':')[-1]}.dsc"

    def download(self, package: str) -> str:
        listing = output_of(["apt-cache", *self.options, "showsrc", "--only-source", package])
        versions: list[str] = re.findall(r"^Version: (\S+)", listing, re.MULTILINE)
        for version in sorted(set(versions), key=in_numeric_order):
            command = ["apt-get", *self.options, "source", "--only-source", "--download-only"]
            wanted = f"{package}={version}"
            attempt = subprocess.run([*command, wanted], cwd=self.folder, capture_output=True, check=False)
            if attempt.returncode == 0:
                return version
        sys.exit(f"cannot fetch the source of {package}")


def in_numeric_order(version: str) -> str:
    return re.sub(r"\d+", lambda number: number.group().zfill(12), version)


def output_of(command: list[str], folder: Path | None = None) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def wrapped(script: str, project: Project) -> list[str]:
    """Many tests refuse to run as root. Those that open sockets get a network with only loopback."""
    command = ["timeout", str(project.most_seconds), "sh", "-ec", script]
    if IS_ROOT:
        command = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", *command]
    if project.opens_sockets:
        user = [] if IS_ROOT else ["--map-current-user", "--keep-caps"]
        inner = f"PATH=$PATH:/usr/sbin ip link set lo up && exec {shlex.join(command)}"
        command = ["unshare", *user, "--net", "sh", "-c", inner]
    return command


def attempt(project: Project, source: Path, compiler: str, folder: Path) -> Outcome:
    """Builds and tests in `folder`, beside which the log stays."""
    shutil.rmtree(folder, ignore_errors=True)
    output_of(["dpkg-source", "--no-check", "--no-copy", "-x", str(source), str(folder)])
    if IS_ROOT:
        output_of(["chown", "-R", "nobody:nogroup", str(folder)])
    environment = {"PATH": "/usr/bin:/bin:/usr/sbin", "HOME": str(folder), "LANG": "C.UTF-8"}
    environment["USER"] = "nobody" if IS_ROOT else pwd.getpwuid(os.getuid()).pw_name
    for line in output_of(["dpkg-buildflags"], folder).splitlines():
        name, _, value = line.partition("=")
        environment[name] = value
    environment |= {"CC": compiler, "JOBS": str(os.cpu_count())}
    if project.system == "CMake":
        # CMake has no notion of CPPFLAGS, so Debian adds them to the other flags.
        environment["CFLAGS"] += " " + environment["CPPFLAGS"]

    def run(script: str, log: Path) -> bool:
        with log.open("w") as file:
            command = wrapped(script, project)
            done = subprocess.run(
                command, cwd=folder, env=environment, check=False,
                stdin=subprocess.DEVNULL, stdout=file, stderr=file,
            )
        return done.returncode == 0

    if not run(project.build, Path(f"{folder}.build.log")):
        return Outcome(False, False, 0, set())
    log = Path(f"{folder}.test.log")
    is_clean = run(project.test, log)
    text = log.read_text(errors="replace")
    counts = re.findall(project.passed, text, re.MULTILINE)
    passed = sum(int(count) if count.isdigit() else 1 for count in counts)
    return Outcome(True, is_clean, passed, set(re.findall(project.failed, text, re.MULTILINE)))


def judge(project: Project, source: Path, svc: Path, work: Path) -> tuple[bool, str]:
    ours = attempt(project, source, str(svc), work / f"{project.name}-svc")
    if not ours.is_built:
        return False, "does not build"
    if ours.is_clean and not ours.failed:
        return ours.passed > 0, f"{ours.passed} pass"
    if project.retest and ours.failed:
        names = shlex.quote(" ".join(sorted(ours.failed)))
        project = replace(project, test=f"FAILED={names}; {project.retest}")
    theirs = attempt(project, source, "gcc", work / f"{project.name}-gcc")
    only_ours = sorted(ours.failed - theirs.failed)
    summary = f"{ours.passed} pass; {len(ours.failed & theirs.failed)} fail, as with gcc"
    if only_ours:
        return False, f"{summary}; only with svc: {' '.join(only_ours)}"
    return ours.passed >= max(theirs.passed, 1) and bool(ours.failed), summary


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("svc", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--quick", action="store_true", help="only the projects that CI builds")
    parser.add_argument("--install", action="store_true", help="install the packages they need")
    arguments = parser.parse_intermixed_args()
    table = tomllib.loads(Path(__file__).with_name("projects.toml").read_text())
    names = arguments.names or [name for name in table if table[name].get("is_quick") or not arguments.quick]
    projects = [Project(name=name, **table[name]) for name in names]
    if arguments.install:
        packages = " ".join([TOOLS, *(project.needs for project in projects)]).split()
        install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages]
        output_of(install if IS_ROOT else ["sudo", *install])

    # The user who runs the tests must be able to reach all this.
    work = Path(tempfile.gettempdir()) / "svc-projects"
    sources = Sources(work / "sources")
    tools = Path(tempfile.mkdtemp(dir=work))
    tools.chmod(0o755)
    svc = Path(shutil.copy(arguments.svc, tools / "svc-cc"))
    failures = 0
    for project in projects:
        start, source = time.monotonic(), sources.fetch(project.package)
        has_passed, summary = judge(project, source, svc, work)
        failures += not has_passed
        version = source.stem.split("_")[1]
        verdict = "ok" if has_passed else f"FAILED, see {work}/{project.name}-*.log"
        seconds = time.monotonic() - start
        print(f"| {project.name} | {version} | {project.system} | {summary} | {verdict}, {seconds:.0f} s", flush=True)
    shutil.rmtree(tools)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
