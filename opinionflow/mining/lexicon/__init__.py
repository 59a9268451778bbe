"""Word polarity: a lexicon built from WordNet, with word sense disambiguation."""

from opinionflow.mining.lexicon.senses import Lexicon, load_lexicon

__all__ = ["Lexicon", "load_lexicon"]
