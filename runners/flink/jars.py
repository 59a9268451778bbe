"""Download the jars of Flink and of Beam's job server with the user's Maven, and build Java commands."""

import hashlib
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from filelock import FileLock

from opinionflow import storage
from opinionflow.errors import OpinionflowError

FLINK_VERSION = "1.20"

_JAR_LIST_PATH = Path(__file__).parent / "data" / "flink-jars.txt"
_LAUNCHER_PATH = Path(__file__).parent / "data" / "Loopback.java"
_MAVEN_COPY_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy"
_POM_TEMPLATE = """<project><modelVersion>4.0.0</modelVersion>
<groupId>opinionflow</groupId><artifactId>flink-jars</artifactId><version>1</version>
<build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId><configuration>
<outputDirectory>jars</outputDirectory><artifactItems>{}</artifactItems>
</configuration></plugin></plugins></build></project>"""
_ARTIFACT_TEMPLATE = (
    "<artifactItem><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></artifactItem>"
)
_DEFAULT_JVM_OPTIONS = (
    *(
        f"--add-opens=java.base/java.{package}=ALL-UNNAMED"
        for package in ("lang", "net", "nio", "util", "util.concurrent")
    ),
    # The JVM only forwards file paths, so the optimizing JIT compiler would cost more time than it saves.
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-Xms32m",
    "-Dpekko.remote.classic.startup-timeout=120s",  # the default is 10 s, and config.yaml cannot set it
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
)

_allocated_ports: set[int] = set()


def build_java_command(
    jars: Sequence[Path], temporary_directory: Path, jvm_options: Sequence[str], *arguments: str
) -> list[str]:
    """Build a command that runs a Java class with its servers bound to loopback.

    Args:
        jars: The class path.
        temporary_directory: The value of `java.io.tmpdir`.
        jvm_options: Options to add to the defaults.
        *arguments: The main class, followed by its arguments.
    """
    class_path = os.pathsep.join(map(str, jars))
    options = (*_DEFAULT_JVM_OPTIONS, *jvm_options, f"-Djava.io.tmpdir={temporary_directory}")
    return [find_java(), *options, "-cp", class_path, str(_LAUNCHER_PATH), *arguments]


def find_java() -> str:
    """Return the path of `java` in JAVA_HOME or, if that is unset, on the PATH."""
    java_home = os.environ.get("JAVA_HOME")
    java_path = shutil.which("java", path=f"{java_home}/bin" if java_home else None)
    if java_path is None:
        search_location = f"in JAVA_HOME ({java_home})" if java_home else "on the PATH"
        raise OpinionflowError(f"Flink requires Java, which was not found {search_location}. Install JDK 25.")
    return java_path


def find_free_port() -> int:
    """Return a free loopback port that no earlier call returned.

    The kernel can offer a port again before the server that it was meant for has bound it.
    """
    while True:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        if port not in _allocated_ports:
            _allocated_ports.add(port)
            return port


def fetch_jars(log_info: Callable[[str], None]) -> list[Path]:
    """Return the paths of the cached jars, downloading them on first use.

    Args:
        log_info: Receives a message before a download starts.

    Raises:
        OpinionflowError: Java or Maven is missing, the download fails, or a checksum does not match.
    """
    find_java()
    jar_directory = storage.get_cache_directory() / f"flink-{_compute_sha256(_JAR_LIST_PATH)[:12]}"
    if not jar_directory.is_dir():
        jar_directory.parent.mkdir(parents=True, exist_ok=True)
        with (
            FileLock(f"{jar_directory}.lock"),
            tempfile.TemporaryDirectory(dir=jar_directory.parent) as download_directory,
        ):
            if not jar_directory.is_dir():
                log_info(f"Downloading Flink and Beam's job server with Maven, once, to {jar_directory}.")
                _download_jars(Path(download_directory)).rename(jar_directory)
    return sorted(jar_directory.glob("*.jar"))


def _download_jars(directory: Path) -> Path:
    """Download and verify the listed jars, and return the subdirectory of `directory` that has them."""
    if shutil.which("mvn") is None:
        raise OpinionflowError("Cannot download Flink's jars: mvn is not on the PATH. Install Maven.")
    entries = (line.split() for line in _JAR_LIST_PATH.read_text().splitlines() if not line.startswith("#"))
    expected_digests = {tuple(coordinates.split(":")): digest for coordinates, digest in entries}
    artifacts = "".join(_ARTIFACT_TEMPLATE.format(*coordinates) for coordinates in expected_digests)
    (directory / "pom.xml").write_text(_POM_TEMPLATE.format(artifacts))
    command = ["mvn", "--batch-mode", "--quiet", "--file", str(directory / "pom.xml"), _MAVEN_COPY_GOAL]
    maven = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if maven.returncode:
        cause = (maven.stdout + maven.stderr).strip().partition("\n")[0]
        raise OpinionflowError(
            f"Maven cannot download Flink's jars. Check its mirror and proxy settings. {cause}"
        )
    for (_, artifact_id, version), expected_digest in expected_digests.items():
        file_name = f"{artifact_id}-{version}.jar"
        if (actual_digest := _compute_sha256(directory / "jars" / file_name)) != expected_digest:
            raise OpinionflowError(
                f"SHA-256 mismatch for {file_name}: expected {expected_digest}, got {actual_digest}. "
                "Remove the jar from Maven's local repository, and check the mirror."
            )
    return directory / "jars"


def _compute_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
