"""The papers' extractor: parse, collapse the dependencies, and attach each opinion to its features."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from opinionflow.mining import modifiers
from opinionflow.mining.cleaning.stop_words import is_content_word
from opinionflow.mining.lexicon import Lexicon, load_lexicon
from opinionflow.mining.opinion_phrases import normalize_phrase
from opinionflow.mining.rules import phrases, polarity, scope
from opinionflow.mining.rules.coreference import resolve_pronouns
from opinionflow.mining.rules.dependency_graph import DependencyGraph
from opinionflow.mining.rules.opinions import OpinionCandidate, find_opinions
from opinionflow.mining.rules.parse import Parse, load_parser
from opinionflow.mining.rules.patterns import RuleMatcher
from opinionflow.mining.rules.repair import repair_parse
from opinionflow.mining.rules.spelling import normalize_spelling
from opinionflow.mining.types import ExtractedTriplet, ExtractionResult, Extractor, NounMention


def load_extractor(model: str | None = None) -> Extractor:
    """Load the rule-based extractor.

    Args:
        model: The name of an installed spaCy model, a model directory, or None for the default model.

    Returns:
        A function from cleaned texts to one result per text.

    Raises:
        InputError: `model` is missing, corrupt or unsuitable.
        OpinionflowError: The default model cannot be downloaded.
    """
    parse_texts, lexicon = load_parser(model), load_lexicon()

    def extract_texts(texts: Sequence[str]) -> list[ExtractionResult]:
        parses = parse_texts([normalize_spelling(text) for text in texts])
        return [
            _add_phrases(text, extract_from_parse(parse, lexicon))
            for text, parse in zip(texts, parses, strict=True)
        ]

    return extract_texts


def extract_from_parse(parse: Parse, lexicon: Lexicon) -> ExtractionResult:
    """Extract the sentences, nouns and triplets of one review's `parse`, with polarities from `lexicon`."""
    graph = DependencyGraph(repair_parse(parse))
    antecedents = resolve_pronouns(graph)
    sentences = _group_lemmas_by_sentence(graph, antecedents)
    opinions = find_opinions(graph, lexicon, sentences)
    matcher = RuleMatcher(graph, antecedents)
    triplets = [
        triplet
        for opinion in opinions.values()
        if not polarity.is_always_neutral(graph, opinion)
        for triplet in _build_triplets(matcher, opinion, opinions)
    ]
    nouns = [
        NounMention(lemma, *graph.get_span(token), graph.sentences[token])
        for token, pos in enumerate(graph.pos)
        if pos == "NOUN" and is_content_word(lemma := graph.lemmas[token])
    ]
    return ExtractionResult(sentences, nouns, triplets)


def _add_phrases(text: str, result: ExtractionResult) -> ExtractionResult:
    triplets = []
    for triplet in result.triplets:
        span_text = text[triplet.opinion_start : triplet.opinion_end]
        # A rule's span omits the adverbs, and "big" differs in meaning from "too big".
        excess = modifiers.EXCESS_ADVERBS.intersection((triplet.modifier or "").split())
        if excess and excess.isdisjoint(span_text.lower().split()):
            span_text = f"too {span_text}"
        triplets.append(triplet._replace(phrase=normalize_phrase(span_text, triplet.negated)))
    return result._replace(triplets=triplets)


def _group_lemmas_by_sentence(graph: DependencyGraph, antecedents: Mapping[int, int]) -> list[list[str]]:
    """Return each sentence's lemmas, with resolved pronouns replaced by their antecedents."""
    lemmas = list(graph.lemmas)
    for pronoun, noun in antecedents.items():
        lemmas[pronoun], _, _ = phrases.expand_compound(graph, noun, {})
    sentence_count = graph.sentences[-1] + 1 if lemmas else 0
    boundaries = [bisect_left(graph.sentences, sentence) for sentence in range(sentence_count + 1)]
    return [lemmas[start:end] for start, end in pairwise(boundaries)]


def _build_triplets(
    matcher: RuleMatcher, opinion: OpinionCandidate, opinions: Mapping[int, OpinionCandidate]
) -> Iterator[ExtractedTriplet]:
    """Yield one triplet per feature of `opinion`. `opinions` holds all of the review's, by token."""
    graph = matcher.graph
    rule, features = matcher.match_opinion(opinion)
    if not features and not matcher.is_standalone_opinion(opinion):
        return
    modifier_words = scope.find_modifiers(graph, opinion)
    if modifier_words is None:
        return
    modifier, negated = modifiers.join_adverbs(modifier_words), modifiers.is_negated(modifier_words)
    if rule == "1" and modifier:
        rule = "2"
    elif rule == "6" and opinion.pos == "ADJ":  # the paper's triplet is (staff, job, great)
        modifier = " ".join(filter(None, (modifier, graph.lemmas[graph.heads[opinion.token]])))
    opinion_span = graph.starts[opinion.first_token], graph.get_span(opinion.token)[1]
    sentence = graph.sentences[opinion.token]

    targets: Sequence[int | None] = features or [None]
    for feature in targets:
        base_polarity = polarity.compute_base_polarity(graph, opinion, feature, opinions)
        if negated and not base_polarity:
            base_polarity = polarity.get_latent_polarity(graph, opinion)
        final_polarity = modifiers.apply_modifiers(base_polarity, modifier_words)
        if not final_polarity and (opinion.lemma not in polarity.NEUTRAL_OPINIONS or rule == "5"):
            continue
        if feature is None:
            name, start, end = None, None, None
        elif rule == "5" and not modifier_words and polarity.is_restrictive(graph, feature, final_polarity):
            continue
        else:
            name, start, end = phrases.expand_compound(graph, feature, opinions)
        yield ExtractedTriplet(
            name, modifier, opinion.lemma, negated, final_polarity, start, end, *opinion_span, rule, sentence
        )
