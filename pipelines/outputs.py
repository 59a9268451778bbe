"""Run a pipeline and return its outputs, which are paths and counts, to the driver."""

from collections.abc import Callable
from typing import Any

import apache_beam as beam
import msgspec
from msgspec import Struct, field

from opinionflow import storage
from opinionflow.mining.reliability.hits import HitsState
from opinionflow.records.counts import RecordCounts
from opinionflow.results.manifest import CandidateFeature
from opinionflow.results.store import ResultStore, TablePart
from opinionflow.transforms.edge_blocks import EdgeBlock

# The keys are field names of `PipelineOutputs`.
OutputCollections = dict[str, beam.PCollection]


class PipelineOutputs(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The elements of each output PCollection. A HITS-only pipeline produces only the first two."""

    hits_state: tuple[HitsState]
    reliability_parts: list[TablePart]  # empty until HITS is finished
    parts: list[TablePart] = field(default_factory=list)
    facts_paths: list[str] = field(default_factory=list)
    term_paths: list[str] = field(default_factory=list)
    theme_paths: list[str] = field(default_factory=list)
    record_counts: list[RecordCounts] = field(default_factory=list)  # one element
    candidates: list[CandidateFeature] = field(default_factory=list)
    # The fields of `ReviewPairGraph`.
    blocks: list[EdgeBlock] = field(default_factory=list)
    pair_paths: list[str] = field(default_factory=list)
    pair_index_path: list[str] = field(default_factory=list)  # one element


def run_pipeline(
    pipeline: beam.Pipeline, store: ResultStore, build_outputs: Callable[[beam.Pipeline], OutputCollections]
) -> PipelineOutputs:
    """Apply `build_outputs` to `pipeline`, run it, and read its outputs from a scratch file in `store`."""
    location = store.resolve_path(store.create_path("scratch", "msgpack"))
    with pipeline:
        side_inputs = {name: beam.pvalue.AsList(output) for name, output in build_outputs(pipeline).items()}
        _ = pipeline | "Output location" >> beam.Create([location]) | beam.Map(_write_outputs, **side_inputs)
    with storage.open_file(location) as file:
        return msgspec.msgpack.decode(file.read(), type=PipelineOutputs)


def _write_outputs(location: str, **outputs: list[Any]) -> None:
    # MessagePack, because `HitsState.max_delta` can be infinite, which JSON cannot represent.
    with storage.write_atomically(location) as file:
        file.write(msgspec.msgpack.encode(outputs))
