"""Mine new reviews and load the result, once a day. Requires Airflow 3.

The workers need `opinionflow` on their PATH, and REVIEWS_DIR and OPINIONFLOW_WAREHOUSE_URL in their
environment. `load` reads the URL itself, so no password reaches Airflow's logs or the process list.
"""

import json
from datetime import UTC, datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG


def create_task(name: str, arguments: str) -> BashOperator:
    """Create a task that runs `opinionflow <name> <arguments>` and pushes its JSON summary to XCom."""
    command = f'cd "${{REVIEWS_DIR:?}}" && exec opinionflow {name} {arguments} --json'
    return BashOperator(task_id=name, bash_command=command, output_processor=json.loads)


with DAG(
    "opinionflow_nightly",
    schedule="30 2 * * *",
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    catchup=False,  # one run processes the input of all missed runs
    max_active_runs=1,
    default_args={"retries": 2, "retry_delay": timedelta(minutes=10)},  # both tasks are idempotent
):
    run_task = create_task("run", "'incoming/*.csv' --output results --append")
    load_task = create_task("load", "results")
    run_task >> load_task
