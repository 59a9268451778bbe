"""Exceptions whose messages are shown to the user."""


class OpinionflowError(Exception):
    """An operation failed. The CLI prints the message and exits with status 1."""


class InputError(OpinionflowError):
    """An argument or input file is invalid. The CLI prints the message and exits with status 2."""
