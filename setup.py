"""Packaging. The three root directories that import Beam are installed as subpackages of `opinionflow`."""

from setuptools import find_packages, setup

BEAM_DIRECTORIES = ("transforms", "pipelines", "runners")

setup(
    packages=[
        *find_packages(include=["opinionflow", "opinionflow.*"]),
        *(f"opinionflow.{name}" for name in find_packages(include=[f"{root}*" for root in BEAM_DIRECTORIES])),
    ],
    package_dir={"opinionflow": "opinionflow", **{f"opinionflow.{root}": root for root in BEAM_DIRECTORIES}},
    package_data={"": ["py.typed", "data/*"], "opinionflow.report": ["static/*", "static/*/*"]},
)
