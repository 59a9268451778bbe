"""Noise filtering and extraction of a batch of cleaned texts, shared by the job and `analyze`."""

from collections.abc import Sequence

from opinionflow.mining.cleaning.filters import get_reject_reason
from opinionflow.mining.types import ExtractionResult, Extractor


def filter_and_extract(
    texts: Sequence[str], extractor: Extractor, reject_reasons: Sequence[str | None]
) -> list[ExtractionResult | str]:
    """Apply the noise filter to `texts`, and extract the accepted ones in one call of `extractor`.

    Args:
        texts: Cleaned review texts.
        extractor: The loaded extractor.
        reject_reasons: For each text, the reason that an earlier step rejected it, or None.

    Returns:
        For each text, its extraction result or its reject reason.
    """
    reasons = [reason or get_reject_reason(text) for text, reason in zip(texts, reject_reasons, strict=True)]
    accepted_texts = [text for text, reason in zip(texts, reasons, strict=True) if not reason]
    results = iter(extractor(accepted_texts) if accepted_texts else ())
    return [reason or next(results) for reason in reasons]
