# One image for Dataflow's workers, the Flex Template's launcher, and the worker pools beside Flink.
# Build it at the root of the checkout:  docker build --platform linux/amd64 -f runners/deploy/Dockerfile .

# The driver must have the same minor version of Python.
ARG PYTHON=3.14
FROM python:${PYTHON}-slim AS wheel
COPY pyproject.toml setup.py requirements*.txt README.md LICENSE /source/
COPY opinionflow /source/opinionflow
COPY transforms /source/transforms
COPY pipelines /source/pipelines
COPY runners /source/runners
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheel /source

FROM apache/beam_python${PYTHON}_sdk:2.79.0 AS beam

FROM gcr.io/dataflow-templates-base/python3-template-launcher-base:latest AS launcher

FROM python:${PYTHON}-slim
COPY --from=beam /opt/apache/beam /opt/apache/beam
COPY --from=launcher /opt/google/dataflow/python_template_launcher /opt/google/dataflow/python_template_launcher
COPY --from=wheel /wheel /wheel
RUN pip install --no-cache-dir "apache-beam[gcp]==2.79.0" /wheel/*.whl && pip check
COPY runners/deploy/launch_template.py /template/
ENV FLEX_TEMPLATE_PYTHON_PY_FILE=/template/launch_template.py \
    RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1 \
    OMP_NUM_THREADS=1 \
    OPENBLAS_NUM_THREADS=1 \
    MKL_NUM_THREADS=1
ENTRYPOINT ["/opt/apache/beam/boot"]
