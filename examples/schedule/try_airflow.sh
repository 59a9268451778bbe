#!/usr/bin/env bash
# `make airflow`: run airflow_dag.py once in a real Airflow installation, on the example reviews.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD

export REVIEWS_DIR=$root/out/airflow OPINIONFLOW_WAREHOUSE_URL=duckdb:///reviews.duckdb PATH=$root/.venv/bin:$PATH
rm -rf "$REVIEWS_DIR"
mkdir -p "$REVIEWS_DIR/incoming" "$REVIEWS_DIR/home/dags"
cp examples/reviews.csv "$REVIEWS_DIR/incoming"
cp examples/schedule/airflow_dag.py "$REVIEWS_DIR/home/dags"

# Unset inherited AIRFLOW* variables, which could point at the database of an existing installation.
unset "${!AIRFLOW@}"
export AIRFLOW_HOME=$REVIEWS_DIR/home AIRFLOW__CORE__LOAD_EXAMPLES=false
export SCARF_ANALYTICS=false DO_NOT_TRACK=1 OTEL_SDK_DISABLED=true
build/airflow/bin/airflow db migrate
build/airflow/bin/airflow dags test opinionflow_nightly

cd "$REVIEWS_DIR"
opinionflow load results | grep "Nothing to load"
