"""Default settings of a run. This module has no imports, so that `--help` starts quickly."""

RUNNERS = ("DirectRunner", "FlinkRunner", "DataflowRunner")
DEFAULT_RUNNER = RUNNERS[0]
DEFAULT_MIN_FEATURES = 30
DEFAULT_WORKER_POOL_PORT = 50000
# There is one worker process per core, so native thread pools would oversubscribe the CPU.
SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
