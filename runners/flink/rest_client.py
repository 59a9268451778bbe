"""A minimal client for the REST API of a Flink JobManager."""

import time
from typing import Any, NamedTuple

import httpx2

from opinionflow.errors import InputError, OpinionflowError
from opinionflow.runners.flink.jars import FLINK_VERSION

_TERMINAL_STATES = ("FINISHED", "CANCELED", "FAILED")


class FlinkRestClient(NamedTuple):
    """A client for the JobManager whose REST address is `master`."""

    master: str

    def request(self, path: str, method: str = "GET") -> Any:
        """Send a request for `path`, and return the decoded JSON response.

        Raises:
            InputError: `master` is not a valid address.
            OpinionflowError: The request fails, or the response is not JSON.
        """
        url = f"http://{self.master.removeprefix('http://').rstrip('/')}/{path}"
        try:
            # Ignore proxy environment variables, as Flink's own client does.
            return httpx2.request(method, url, timeout=30, trust_env=False).raise_for_status().json()
        except httpx2.InvalidURL as error:
            raise InputError(f"--flink_master {self.master} is not HOST:PORT: {error}") from None
        except (httpx2.HTTPError, ValueError) as error:
            raise OpinionflowError(
                f"Cannot reach a Flink JobManager at {self.master}: {error}. "
                "Set --flink_master to its REST address, as HOST:PORT."
            ) from None

    def get_slot_counts(self) -> list[int]:
        """Return the slot count of each TaskManager. It is empty if they are started on demand.

        Raises:
            InputError: The cluster does not run `FLINK_VERSION`.
        """
        version = self.request("config")["flink-version"]
        if not version.startswith(f"{FLINK_VERSION}."):
            raise InputError(
                f"{self.master} runs Flink {version}, but the job requires Flink {FLINK_VERSION}."
            )
        return [task_manager["slotsNumber"] for task_manager in self.request("taskmanagers")["taskmanagers"]]

    def get_free_slot_count(self) -> int:
        """Return the number of slots that no job occupies."""
        return int(self.request("overview")["slots-available"])

    def get_configuration(self) -> dict[str, str]:
        """Return the JobManager's configuration."""
        return {entry["key"]: entry["value"] for entry in self.request("jobmanager/config")}

    def cancel_job(self, job_name: str) -> None:
        """Cancel every job named `job_name`, and wait until each is in a terminal state."""
        while states_by_job_id := {
            job["jid"]: job["state"]
            for job in self.request("jobs/overview")["jobs"]
            if job["name"] == job_name and job["state"] not in _TERMINAL_STATES
        }:
            for job_id, state in states_by_job_id.items():
                if state != "CANCELLING":
                    self.request(f"jobs/{job_id}?mode=cancel", "PATCH")
            time.sleep(0.5)
