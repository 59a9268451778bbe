"""Compare the default extractor with BERT and with its arithmetic lower bound, on one core."""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from statistics import median

from benchmarks import arithmetic, bert
from benchmarks.markdown import MarkdownWriter, format_median_and_range, format_number
from benchmarks.reviews import read_raw_reviews, sample_evenly
from benchmarks.settings import BenchmarkSettings
from opinionflow.mining.cleaning.filters import get_reject_reason
from opinionflow.mining.cleaning.markup import clean_text
from opinionflow.mining.learned.tokens import PASSAGE_TOKENS, find_sentence_bounds, tokenize
from opinionflow.mining.methods import Method
from opinionflow.mining.onnx_session import create_session

SENTENCES_PER_RUN = 512
_EXTRACTOR_LABEL = "The extractor, from text to triplets"


def run_benchmark(writer: MarkdownWriter, settings: BenchmarkSettings) -> None:
    """Print the time per token of the extractor and of each BERT precision."""
    extractor, sentences = Method().load(), _sample_sentences(settings)
    model_paths = bert.write_models(settings.temporary_directory)
    sessions = {precision: create_session(str(path)) for precision, path in model_paths.items()}
    seconds_per_token = defaultdict(list)
    # Run 0 is a warm-up. The runs use disjoint sentences, so that no run benefits from a cache.
    run_count = settings.repeat_count + 1
    for run_index in range(run_count):
        texts = sentences[run_index::run_count][:SENTENCES_PER_RUN]
        token_count, batches = sum(len(tokenize(text).words) for text in texts), bert.encode_batches(texts)
        seconds_per_token[_EXTRACTOR_LABEL].append(_time_call(partial(extractor, texts)) / token_count)
        for precision, session in sessions.items():
            seconds = sum(
                _time_call(partial(session.run, None, {"input_ids": batch}))
                for batch in (batches if run_index else batches[:1])
            )
            seconds_per_token[f"BERT's forward pass, {precision}"].append(seconds / token_count)

    writer.write_paragraph(
        f"Each run uses {len(texts)} different sentences from {settings.city_directory.name}."
    )
    writer.start_table(["Operation"], ["µs per token", "Range", "Relative time"])
    extractor_seconds = median(seconds_per_token[_EXTRACTOR_LABEL][1:])
    for label, (_, *samples) in seconds_per_token.items():
        with writer.write_row(label) as cells:
            cells += format_median_and_range([1e6 * seconds for seconds in samples])
            cells.append(format_number(median(samples) / extractor_seconds))
    mac_count, peak_rate = arithmetic.count_macs_per_token(), arithmetic.measure_peak_macs_per_second()
    writer.write_paragraph(
        f"The network needs {mac_count:,} multiply-adds per token, and one core executes "
        f"{format_number(peak_rate / 1e9)} billion per second. The lower bound is therefore "
        f"{format_number(1e6 * mac_count / peak_rate)} µs per token, and the extractor reaches "
        f"{arithmetic.format_efficiency(extractor_seconds)} of peak throughput."
    )


def _sample_sentences(settings: BenchmarkSettings) -> list[str]:
    sentences = []
    review_count = SENTENCES_PER_RUN * (settings.repeat_count + 1) // 4
    reviews = sample_evenly(read_raw_reviews(settings.city_directory), review_count)
    for text in map(clean_text, reviews["text"].to_pylist()):
        if not get_reject_reason(text):
            words, starts, ends = tokenize(text)
            sentences += [
                text[starts[start] : ends[stop - 1]]
                for start, stop in pairwise(find_sentence_bounds(words))
                if stop - start <= PASSAGE_TOKENS
            ]
    return sentences


def _time_call(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start
