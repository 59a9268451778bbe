// The overview's cards and table of features. A row is one of `getFeatureScores`, with its `peerSummary`.

const MAX_CARD_FEATURES = 3;

const renderCardItem = (label, value, detail) =>
  createElement(
    "li",
    createElement("span.label", label),
    " ",
    createElement("b", value),
    " ",
    createElement("small", detail),
  );

const renderListCard = (className, title, items, footer) =>
  items.length > 0 &&
  createElement(`section.card.${className}`, createElement("h2", title), createElement("ol.items", items), footer);

/** Render the best and the worst features: relative to the peers if any differ from them, otherwise absolute. */
function renderPolarityCards(route, allRows) {
  const getMidpoint = ({ summary }) => getIntervalMidpoint(summary);
  const rows = allRows
    .filter(({ feature, summary }) => !feature.names_entity && !isSmallSample(summary))
    .sort((left, right) => getMidpoint(right) - getMidpoint(left));
  // A feature that has become worse is not held up as a strength.
  const isLiked = ({ summary, change }, index) =>
    summary.polarity_low > 0 && index < rows.length / 2 && change?.sign !== -1;
  const best = rows.filter(isLiked);
  const worst = rows.filter((row) => !best.includes(row) && row.summary.complaints > 0).reverse();
  const getDistance = (row) => Math.abs(getMidpoint(row) - getIntervalMidpoint(row.peerSummary));
  const [ahead, behind] = [1, -1].map((sign) =>
    rows
      .filter((row) => comparePolarities(row.summary, row.peerSummary) === sign)
      .sort((left, right) => getDistance(right) - getDistance(left)),
  );

  const renderItems = (cardRows, describeRow) =>
    cardRows
      .slice(0, MAX_CARD_FEATURES)
      .map((row) =>
        renderCardItem(renderFeatureLink(route, row.feature), formatSigned(row.summary.polarity), describeRow(row)),
      );
  const renderComparisonCard = (className, title, cardRows) => {
    const links = cardRows.slice(MAX_CARD_FEATURES).map(({ feature }) => renderFeatureLink(route, feature));
    const items = renderItems(
      cardRows,
      ({ peerSummary }) => `against ${formatSigned(peerSummary.polarity)} for its peers`,
    );
    return renderListCard(
      className,
      title,
      items,
      links.length > 0 && createElement("p.note", `And ${links.length} more: `, joinItems(links, ", ")),
    );
  };
  const renderScoreCard = (className, title, cardRows, countKey, verb) =>
    renderListCard(
      className,
      title,
      renderItems(
        cardRows,
        ({ summary }) =>
          `${formatPercent(summary[countKey], summary.reviews)} of ${formatCount(summary.reviews, "review")} ${verb}`,
      ),
    );
  return [
    renderComparisonCard("praise", "Ahead on", ahead) ||
      renderScoreCard(
        "praise",
        "Best liked",
        best.filter((row) => !behind.includes(row)),
        "praises",
        "praise it",
      ),
    renderComparisonCard("complaint", "Behind on", behind) ||
      renderScoreCard(
        "complaint",
        "Least liked",
        worst.filter((row) => !ahead.includes(row)),
        "complaints",
        "complain",
      ),
  ];
}

function renderFeaturePanel(route, rows, peers) {
  const summaries = rows.map(({ summary }) => summary);
  const renderVoteBars = createVoteBarsRenderer(summaries);
  const renderRow = ({ feature, summary, peerSummary, change }) =>
    createElement(
      "tr",
      renderRowHeading(
        renderFeatureLink(route, feature),
        " ",
        feature.names_entity && createElement("small", "as a whole "),
        renderChangeTag(change),
      ),
      createElement("td", renderVoteBars(summary)),
      createElement("td", renderScoreMark(summary, peerSummary)),
      createElement(
        "td",
        peers
          ? [
              peerSummary && createElement("span.baseline", formatSigned(peerSummary.polarity)),
              " ",
              renderComparisonTag(summary, peerSummary),
            ]
          : renderPolarityTag(summary),
      ),
    );
  const headings = ["Feature", renderVoteBarsHeading(), renderScoreHeading(), peers ? "Peers' score" : "Verdict"];
  return renderPanel(
    "Every feature, most discussed first",
    [
      SCORE_NOTE,
      getSmallSampleNote(summaries),
      peers
        ? " The black tick is the score of its peers: all other reviews together."
        : METADATA.unselected_votes.length > 0 &&
          route.filters.isActive &&
          " Clear the filters to compare with its peers: this file has only their totals.",
    ],
    renderTable(
      "scores",
      headings,
      rows.toSorted((left, right) => left.feature.names_entity - right.feature.names_entity).map(renderRow),
    ),
  );
}
