// Lists of themes. A row is a result of `measureThemes`.

const KIND_LABELS = { complaint: "Complaint", request: "Request", praise: "Praise" };
const RATING_UNIT = METADATA.rating_scale === 5 ? "stars" : "points";

const renderThemeLink = (route, theme) =>
  theme.theme
    ? createElement("a.name", { href: buildHash(route, { theme: theme.name }) }, theme.name)
    : renderFeatureLink(route, theme);

const describeRise = ({ earlierShare, recentShare, since }) =>
  `${formatPercent(earlierShare)} of reviews before ${formatDay(since)}, ${formatPercent(recentShare)} since`;
const describeRatingGap = ({ rating, otherRating }) =>
  `these reviews rate ${rating.toFixed(1)}, the rest ${otherRating.toFixed(1)}`;

const renderThemeFigures = (row) =>
  createElement(
    "p.figures",
    joinItems([
      createElement(
        "span",
        createElement("b.review-count", formatNumber(row.reviews)),
        row.reviews === 1 ? " review" : " reviews",
      ),
      createElement("b.share", formatPercent(row.share)),
      row.ratingGap != null &&
        createElement(
          "span",
          { title: describeRatingGap(row) },
          createElement("b.rating-gap", formatSigned(row.ratingGap, 1)),
          ` ${RATING_UNIT}`,
        ),
    ]),
  );

/** Render a theme with its figures, its sparkline, an optional `detail`, and one typical quote. */
function renderThemeItem(route, row, detail) {
  const { theme, trend } = row;
  const [quote] = iterateTypicalQuotes(findThemeQuotes(route.scope, theme), row.rating);
  return createElement(
    `li.theme.${theme.kind}`,
    createElement(
      "h3",
      renderThemeLink(route, theme),
      !detail && trend?.isRising && [" ", createElement("span.tag", { title: describeRise(trend) }, "▲ Rising")],
    ),
    renderThemeFigures(row),
    renderSparkline(theme.reviews, route.scope),
    detail && createElement("p.detail", detail),
    quote != null && renderExcerpt(trimExcerptLines(EXCERPTS[quote])),
  );
}

/** Render `rows` a page at a time. `getDetail(row)` returns an optional extra line. */
function renderThemeList(key, route, rows, pageSize, getDetail) {
  const list = createElement("ol.themes");
  return [list, paginateItems(key, list, rows, pageSize, (row) => renderThemeItem(route, row, getDetail?.(row)))];
}

/** Render `[label, count, ...otherCells]` rows with a bar for each count. */
function renderCountTable(key, headings, rows, pageSize = 10) {
  const maxCount = rows.reduce((max, [, count]) => Math.max(max, count), 1);
  const renderRow = ([label, count, ...cells]) =>
    createElement(
      "tr",
      renderRowHeading(label),
      [renderLabelledBar(formatNumber(count), count / maxCount), ...cells].map((cell) => createElement("td", cell)),
    );
  return renderPaginatedTable(key, "counts", headings, rows, pageSize, renderRow);
}
