"""Compose the transforms into the mining pipeline, independently of the runner."""

from collections.abc import Callable
from functools import partial

import apache_beam as beam

from opinionflow.mining.discovery.selection import FeatureOptions
from opinionflow.mining.reliability.hits import HitsState
from opinionflow.pipelines.outputs import OutputCollections, PipelineOutputs, run_pipeline
from opinionflow.pipelines.spec import JobResult, JobSpec
from opinionflow.results.manifest import HitsStatus
from opinionflow.results.store import ResultStore
from opinionflow.transforms.deduplication import DeduplicateReviews
from opinionflow.transforms.edge_blocks import BuildGraph, ReviewPairGraph
from opinionflow.transforms.extraction import ExtractFacts, ReadRecords, ReadStoredRecords, RetryFailedRecords
from opinionflow.transforms.features import CountTerms, ListCandidates, RankFeatures, SelectFeatures
from opinionflow.transforms.hits import InitializeHits, IterateHits, RunHitsOnOneWorker
from opinionflow.transforms.ingest import IngestRecords
from opinionflow.transforms.mapping import MapTriplets, WriteTermMapping
from opinionflow.transforms.polarity import (
    ComputeFeaturePolarities,
    SummariseEntities,
    SummariseFeatures,
    SummariseTopics,
)
from opinionflow.transforms.reliability import ScoreReliability
from opinionflow.transforms.reviews import CountRecords, ListRejects, ListReviews
from opinionflow.transforms.themes import AssignThemes, DiscoverThemes, SummariseThemes
from opinionflow.transforms.writing import WriteTable

# A round is one pipeline with this many unrolled steps. A large corpus usually converges in the first.
HITS_STEPS_PER_ROUND = 30


def run_job(job: JobSpec, create_pipeline: Callable[[], beam.Pipeline]) -> JobResult:
    """Run the mining pipeline, followed by HITS-only pipelines until HITS is finished.

    Args:
        job: The job's parameters.
        create_pipeline: Returns an empty pipeline on the target runner. It is called once per round.
    """
    first_outputs = last_outputs = run_pipeline(create_pipeline(), job.store, partial(build_job, job=job))
    while not (state := last_outputs.hits_state[0]).finished:
        build_round = partial(_build_hits_round, store=job.store, first_outputs=first_outputs, state=state)
        last_outputs = run_pipeline(create_pipeline(), job.store, build_round)
    return JobResult(
        parts=sorted(first_outputs.parts + last_outputs.reliability_parts),
        facts_paths=sorted(first_outputs.facts_paths),
        record_counts=first_outputs.record_counts[0],
        hits=HitsStatus(step_count=state.step_count, converged=state.converged),
        term_paths=sorted(first_outputs.term_paths),
        theme_paths=sorted(first_outputs.theme_paths),
        candidates=first_outputs.candidates,
    )


def build_job(pipeline: beam.Pipeline, job: JobSpec) -> OutputCollections:
    """Add all transforms of `job` to `pipeline`, including the first round of HITS."""
    store, partition_count, previous = job.store, job.partition_count, job.previous_state
    facts_paths, input_counts = _build_extraction(pipeline, job)
    shards = facts_paths | DeduplicateReviews(store, partition_count)

    options = FeatureOptions(
        job.min_features, job.method.name != "rules", job.features, previous.drop_unused_features
    )
    terms = shards | CountTerms(store, options)
    selections = terms | SelectFeatures(store, options, previous.feature_paths)
    triplets, feature_counts = shards | MapTriplets(options, selections, previous.term_paths)
    ranking = terms | RankFeatures(store, options, selections, feature_counts)
    polarities = triplets | ComputeFeaturePolarities()
    summary, trends = polarities | SummariseEntities(store, partition_count)
    theme_paths = triplets | DiscoverThemes(store, partition_count, previous.theme_paths)
    themed_triplets = triplets | AssignThemes(store, theme_paths)
    parts = _write_tables(
        store,
        reviews=shards | ListReviews(),
        rejects=shards | ListRejects(),
        triplets=themed_triplets,
        features=polarities | SummariseFeatures(store, ranking),
        polarities=polarities,
        summary=summary,
        trends=trends,
        topic_summary=triplets | SummariseTopics(store, partition_count),
        themes=themed_triplets | SummariseThemes(store, shards, theme_paths),
    )

    graph = ReviewPairGraph(*(shards | BuildGraph(store, partition_count)))
    # A small corpus needs the most steps, and the overhead of an unrolled step would dominate its run time.
    run_hits = (
        IterateHits(store, graph.blocks, HITS_STEPS_PER_ROUND)
        if partition_count > 1 and job.distribute_hits
        else RunHitsOnOneWorker(store, graph.blocks)
    )
    return {
        **_build_scoring(store, graph, graph.pair_index_path | InitializeHits(store) | run_hits),
        "parts": parts,
        "facts_paths": shards | "Get facts paths" >> beam.Map(lambda shard: shard.facts_path),
        "term_paths": triplets | WriteTermMapping(store, partition_count),
        "theme_paths": theme_paths,
        "record_counts": shards | CountRecords(input_counts, previous.run_number),
        "candidates": selections | ListCandidates(),
        **graph._asdict(),
    }


def _build_extraction(pipeline: beam.Pipeline, job: JobSpec) -> tuple[beam.PCollection, beam.PCollection]:
    """Return the paths of all facts files, stored and new, and the `RecordCounts` of the input."""
    store, previous = job.store, job.previous_state
    stored_paths = (
        pipeline | "Stored facts" >> beam.Create(previous.facts_paths) if previous.facts_paths else None
    )
    ingest_records = IngestRecords(
        store,
        job.partition_count,
        stored_facts_paths=stored_paths if job.work_units else None,
        forgotten_paths=previous.forgotten_paths,
        rename_paths=previous.rename_paths,
        run_number=previous.run_number,
        id_prefix=job.id_prefix,
        on_progress=job.on_progress,
    )
    records, relabelled_paths, input_counts = pipeline | ReadRecords(store, job.work_units) | ingest_records
    new_paths = records | ExtractFacts(store, job.method, job.on_progress)
    if stored_paths is None:
        return new_paths, input_counts
    if job.work_units:
        stored_paths = relabelled_paths
    if previous.facts_are_stale:
        stored_records = stored_paths | ReadStoredRecords(store)
        stored_paths = stored_records | "Re-mine" >> ExtractFacts(store, job.method, job.on_progress)
    elif previous.has_failed_records:
        stored_paths |= RetryFailedRecords(store, job.method)
    return (stored_paths, new_paths) | "All facts" >> beam.Flatten(), input_counts


def _build_scoring(store: ResultStore, graph: ReviewPairGraph, state: beam.PCollection) -> OutputCollections:
    pairs, authorities = state | ScoreReliability(store, graph)
    return {
        "hits_state": state,
        "reliability_parts": _write_tables(store, pairs=pairs, authorities=authorities),
    }


def _build_hits_round(
    pipeline: beam.Pipeline, store: ResultStore, first_outputs: PipelineOutputs, state: HitsState
) -> OutputCollections:
    graph = ReviewPairGraph(
        blocks=pipeline | "Blocks" >> beam.Create(first_outputs.blocks),
        pair_paths=pipeline | "Pair paths" >> beam.Create(first_outputs.pair_paths),
        pair_index_path=pipeline | "Pair index path" >> beam.Create(first_outputs.pair_index_path),
    )
    iterate_hits = IterateHits(store, graph.blocks, HITS_STEPS_PER_ROUND)
    return _build_scoring(store, graph, pipeline | "HITS state" >> beam.Create([state]) | iterate_hits)


def _write_tables(store: ResultStore, **tables: beam.PCollection) -> beam.PCollection:
    parts = [rows | WriteTable(store, table_name) for table_name, rows in tables.items()]
    return parts | f"Parts of {', '.join(tables)}" >> beam.Flatten()
