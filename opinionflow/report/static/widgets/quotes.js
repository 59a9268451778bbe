// Rendering of quotes.

const QUOTE_PAGE_SIZE = 4;

/** Render a quote's text. `extract_excerpt` in excerpts.py defines the layout of an excerpt. */
function renderExcerpt(excerpt) {
  const renderSubstring = (text, index) =>
    text && index % 2 ? createElement(index === 3 ? "mark.opinion" : "mark.term", text) : text;
  return createElement("blockquote", { dir: "auto" }, excerpt.map(renderSubstring));
}

/** Remove the lines of `excerpt` that have no highlight, such as the review's title. */
const trimExcerptLines = (excerpt) =>
  excerpt.with(0, excerpt[0].split("\n").at(-1)).with(-1, excerpt.at(-1).split("\n")[0]);

/** Return the `segment` name, `day`, `rating` and `version` of a quote's review. Each may be null. */
function getQuoteSource(quote) {
  const getValue = (column) => [column, VALUES[column][REVIEWS[column][QUOTES.review[quote]]]];
  return Object.fromEntries(["segment", "day", "rating", "version"].map(getValue));
}

/** Render a quote with its source. `target` is the view that the link to its segment opens. */
function renderQuote(route, quote, target, ...extraItems) {
  const { segment, day, rating, version } = getQuoteSource(quote);
  const attribution = joinItems([
    extraItems,
    !route.segment && route.group.segments.length > 1 && renderSegmentLink(route, { name: segment }, target),
    day != null && formatDay(day),
    version != null && version !== segment && `version ${version}`,
    rating != null && createElement("span.rating", `rated ${Number(rating.toFixed(2))} of ${METADATA.rating_scale}`),
  ]);
  return createElement(
    "li",
    renderExcerpt(EXCERPTS[quote]),
    attribution.length > 0 && createElement("small", attribution),
  );
}

/** Render the most typical of `quotes`, which represent reviews whose mean rating is `targetRating`. */
function renderTypicalQuotes(key, route, quotes, targetRating, target, pageSize = QUOTE_PAGE_SIZE) {
  if (!quotes.length) {
    return createElement(
      "p.note",
      "This file has no quote from these reviews. A report on fewer listings or dates has more.",
    );
  }
  const list = createElement("ul.quotes");
  const renderItem = (quote) => renderQuote(route, quote, target);
  return [
    list,
    paginateItems(key, list, iterateTypicalQuotes(quotes, targetRating), pageSize, renderItem, "More quotes"),
  ];
}

const TYPICAL_QUOTES_NOTE =
  "Typical quotes come first: in common wordings, recent, and rated like the reviews that they stand for.";

function toQuoteRecord(quote) {
  const { segment, day, rating } = getQuoteSource(quote);
  return {
    [METADATA.segment_column ?? "entity"]: segment,
    date: day == null ? null : formatIsoDay(day),
    rating,
    quote: getQuoteText(quote),
  };
}
