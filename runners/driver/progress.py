"""The callback interface that reports the progress of a run."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opinionflow.sources.planner import Plan


class Progress:
    """Progress callbacks for `run` and `forget`. Each is a no-op unless a subclass overrides it."""

    def planned(self, plan: Plan) -> None:
        """Receive the `plan` of the input files, before the job starts."""

    def remining(self, records: int) -> None:
        """Receive the number of stored `records` to mine again because the model has changed.

        They are in addition to the records of the plan.
        """

    def mined(self, records: int) -> None:
        """Receive the number of `records` mined so far, several times a second until the job ends."""
