"""Run a load in a subprocess, which can kill itself at a given database call."""

import multiprocessing
import os
import signal
from importlib import import_module
from typing import NamedTuple

import opinionflow
from opinionflow.warehouse.backends.base import Database

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["opinionflow.warehouse.loader"])


class KillPoint(NamedTuple):
    """Kill before the first call of `method_name` whose arguments contain `argument_substring`.

    If `argument_substring` is None, kill just after the first call returns.
    """

    method_name: str
    argument_substring: str | None


def get_database_class(backend):
    module = import_module(f"opinionflow.warehouse.backends.{backend}")
    (database_class,) = (cls for cls in Database.__subclasses__() if cls.__module__ == module.__name__)
    return database_class


def start_load(warehouse, result_directory, kill_point=None):
    arguments = (warehouse.backend, str(result_directory), warehouse.url, warehouse.schema)
    process = _CONTEXT.Process(target=_run_load, args=(*arguments, dict(os.environ), kill_point))
    process.start()
    return process


def _run_load(backend, result_directory, url, schema, environment, kill_point):
    os.environ.update(environment)
    if kill_point:
        database_class = get_database_class(backend)
        original_method = getattr(database_class, kill_point.method_name)

        def call_or_kill(self, *arguments):
            if kill_point.argument_substring is None:
                original_method(self, *arguments)
            elif kill_point.argument_substring not in str(arguments):
                return original_method(self, *arguments)
            return os.kill(os.getpid(), signal.SIGKILL)

        setattr(database_class, kill_point.method_name, call_or_kill)
    opinionflow.load(result_directory, url, schema=schema)
