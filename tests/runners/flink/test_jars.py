import hashlib

import pytest

from opinionflow.errors import OpinionflowError
from opinionflow.runners.flink import jars


@pytest.fixture
def install_program(tmp_path, monkeypatch):
    """Return a function that adds a shell script to an empty PATH. One jar is expected, containing "jar"."""
    (tmp_path / "jars.txt").write_text(f"org.some:some:1 {hashlib.sha256(b'jar').hexdigest()}\n")
    monkeypatch.setattr(jars, "_JAR_LIST_PATH", tmp_path / "jars.txt")
    monkeypatch.setenv("OPINIONFLOW_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)

    def install_program(name, script=""):
        (tmp_path / name).write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return install_program


def build_maven_script(jar_content):
    return f'cd "$(dirname "$4")" && mkdir jars && printf {jar_content} > jars/some-1.jar'


def test_fetch_jars_reports_missing_program(install_program):
    with pytest.raises(OpinionflowError, match="Flink requires Java, which was not found on the PATH"):
        jars.fetch_jars(print)
    install_program("java")
    with pytest.raises(OpinionflowError, match="Install Maven"):
        jars.fetch_jars(print)


def test_fetch_jars_verifies_checksum_and_caches(install_program):
    install_program("java")
    install_program("mvn", build_maven_script("other"))
    with pytest.raises(OpinionflowError, match=r"SHA-256 mismatch for some-1\.jar"):
        jars.fetch_jars(print)
    install_program("mvn", build_maven_script("jar"))
    [jar_path] = jars.fetch_jars(print)
    install_program("mvn", "exit 1")
    assert jars.fetch_jars(print) == [jar_path]
    assert jar_path.read_text() == "jar"
