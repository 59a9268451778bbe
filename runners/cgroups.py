"""Read the CPU limits that a container or a service manager sets on Linux."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIP_FILE = Path("/proc/self/cgroup")
_CGROUP_ROOT = Path("/sys/fs/cgroup")


def read_cpu_quotas() -> Iterator[float]:
    """Yield the quota, in CPUs, of this process's cgroup and of each ancestor that has one."""
    memberships = _MEMBERSHIP_FILE.read_text().splitlines() if _MEMBERSHIP_FILE.exists() else []
    for _, controllers, path in (line.split(":", 2) for line in memberships):
        if not controllers:  # cgroup v2
            mount, file_names = _CGROUP_ROOT, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            mount, file_names = _CGROUP_ROOT / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        cgroup = Path(path.lstrip("/"))
        for directory in (cgroup, *cgroup.parents):
            # A container sees its own cgroup at the mount point only. No quota is "max" in v2, and -1 in v1.
            with suppress(OSError, ValueError):
                content = " ".join((mount / directory / name).read_text() for name in file_names)
                quota, period = map(int, content.split())
                if quota > 0:
                    yield quota / period
