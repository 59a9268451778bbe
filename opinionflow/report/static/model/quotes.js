// Selection of typical quotes from the embedded pool. A quote is a row index of `QUOTES` and `EXCERPTS`.

const MAX_QUOTE_SCORE = 31; // as in quotes.py
const MAX_QUOTE_CANDIDATES = 1000;
const QUOTE_SIGNS = { complaint: 0, praise: 2 };

function findQuotes({ mask }, isMatch) {
  const quotes = [];
  for (let quote = 0; quote < EXCERPTS.length; quote++)
    if (mask[QUOTES.review[quote]] && isMatch(quote)) quotes.push(quote);
  return quotes;
}

const findFeatureQuotes = (scope, feature, kind) =>
  findQuotes(
    scope,
    (quote) =>
      QUOTES.sign[quote] === QUOTE_SIGNS[kind] &&
      (QUOTES.salient_feature[quote] === feature || QUOTES.term_feature[quote] === feature),
  );

const findThemeQuotes = (scope, { theme, feature, kind }) =>
  theme ? findQuotes(scope, (quote) => QUOTES.theme[quote] === theme) : findFeatureQuotes(scope, feature, kind);

const THEME_FEATURES = new Map(METADATA.lists.themes.map(({ theme, feature }) => [theme, feature]));
const hasThemeFeature = (quote) =>
  THEME_FEATURES.get(QUOTES.theme[quote]) === (VALUES.feature[QUOTES.term_feature[quote]] ?? "");

const getQuoteText = (quote) => EXCERPTS[quote].join("");

/**
 * Yield the most typical of `quotes` first, with at most one for each review or text.
 * Each choice maximizes the embedded score, minus penalties for a repeated wording or segment and for the deviation
 * of the quotes' mean rating from `targetRating`, the mean rating of the reviews that they represent.
 */
function* iterateTypicalQuotes(quotes, targetRating) {
  const bestQuotes = quotes.toSorted((left, right) => QUOTES.score[right] - QUOTES.score[left]);
  let candidates = bestQuotes.slice(0, MAX_QUOTE_CANDIDATES).map((quote) => {
    const [review, text] = [QUOTES.review[quote], getQuoteText(quote).toLowerCase()];
    const isReadable = text.length >= 40 && text.length <= 170 && !text.includes("…");
    const score = QUOTES.score[quote] / MAX_QUOTE_SCORE + 0.2 * isReadable + 0.2 * hasThemeFeature(quote);
    // In stars of five.
    const deviation = (5 * (RATINGS[review] - targetRating)) / METADATA.rating_scale || 0;
    return { quote, review, text, score, deviation, wording: EXCERPTS[quote][3].toLowerCase() };
  });
  let deviationSum = 0;
  const getValue = ({ score, deviation }) => score - 0.15 * (deviationSum + deviation) ** 2;
  while (candidates.length) {
    const best = candidates.reduce((left, right) => (getValue(right) > getValue(left) ? right : left));
    yield best.quote;
    deviationSum += best.deviation;
    candidates = candidates.filter(({ review, text }) => review !== best.review && text !== best.text);
    for (const candidate of candidates) {
      if (candidate.wording === best.wording) candidate.score -= 0.2;
      if (REVIEWS.segment[candidate.review] === REVIEWS.segment[best.review]) candidate.score -= 0.05;
    }
  }
}

/** Remove case, diacritics and punctuation, so that "cafe royal" matches "Café_Royal", and "ohare" "O'Hare". */
const normalizeSearchText = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\p{M}'’`]/gu, "")
    .replace(/\p{P}/gu, " ")
    .toLowerCase()
    .trim();

let quoteSearchKeys;

/** Return the quotes of `scope` that contain every word of `query`, latest first, and one for each text of a review. */
function searchQuotes(scope, query) {
  const words = (normalizeSearchText(query) || query.trim()).split(/\s+/).filter(Boolean);
  if (words.length) quoteSearchKeys ??= EXCERPTS.map((excerpt) => normalizeSearchText(excerpt.join("")));
  const quotes = findQuotes(scope, (quote) => words.every((word) => quoteSearchKeys[quote].includes(word)));
  // Sorting a typed array needs no comparator, and makes the quotes of a review adjacent.
  const toSortKey = (quote) => {
    const review = QUOTES.review[quote];
    return (REVIEWS.day[review] * REVIEW_COUNT + review) * EXCERPTS.length + quote;
  };
  const sorted = Array.from(new Float64Array(quotes.map(toSortKey)).sort().reverse(), (key) => key % EXCERPTS.length);
  const getLength = (quote) => EXCERPTS[quote].reduce((length, text) => length + text.length, 0);
  return sorted.filter((quote, index) => {
    for (let other = index - 1; QUOTES.review[sorted[other]] === QUOTES.review[quote]; other--) {
      if (getLength(sorted[other]) === getLength(quote) && getQuoteText(sorted[other]) === getQuoteText(quote))
        return false;
    }
    return true;
  });
}
