"""The runner-independent definition of the job."""
