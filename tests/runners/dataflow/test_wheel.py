from pathlib import Path
from zipfile import ZipFile

from opinionflow.runners.dataflow.wheel import build_wheel

REPOSITORY_ROOT = Path(__file__).parents[3]


def test_build_wheel_contains_every_module_except_deploy_scripts(tmp_path):
    expected_names = {
        "opinionflow/" + path.relative_to(REPOSITORY_ROOT).as_posix().removeprefix("opinionflow/")
        for directory in ("opinionflow", "pipelines", "runners", "transforms")
        for path in (REPOSITORY_ROOT / directory).rglob("*.py")
        if path.parent.name != "deploy"
    }
    with ZipFile(build_wheel(tmp_path)) as wheel:
        names = set(wheel.namelist())
    assert {name for name in names if name.endswith(".py")} == expected_names
    assert "opinionflow/mining/cleaning/data/english-words.txt" in names
