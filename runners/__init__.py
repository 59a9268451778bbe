"""Run the job: the driver, the Beam subprocess, and one backend for each Beam runner."""
