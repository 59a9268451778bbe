// The trend of a feature's score.

/** Return the points of `partition` in which `scope` has a vote on `feature`. */
function listScorePoints(feature, scope, partition) {
  const sums = sumVotes(feature, scope, partition);
  return partition.points.flatMap((point) => {
    const summary = summariseVotes(sums[point.bucket]);
    if (!summary) return [];
    const { polarity: value, polarity_low: low, polarity_high: high } = summary;
    const tooltip = `${point.label}: ${formatSigned(value)}\n${describeInterval(summary)}`;
    return { ...point, summary, value, low, high, tooltip, hasSmallSample: isSmallSample(summary) };
  });
}

function describeChange(change) {
  if (!change) return "Not tested for a change: too few earlier or recent reviews.";
  if (!change.sign) return "Recent reviews are not clearly better or worse than earlier ones.";
  return `${change.sign > 0 ? "Better" : "Worse"} lately: ${formatChange(change)}.`;
}

/** Render `points`, with those of `reference`, a result of `findReference`, as a dashed line. */
function renderScoreTrend(route, change, partition, points, reference) {
  const referencePoints = reference?.scope ? listScorePoints(route.feature, reference.scope, partition) : [];
  const referenceValues = new Map(referencePoints.map(({ start, value }) => [start, formatSigned(value)]));
  const hasReference = referencePoints.length > 0;
  const legend = [
    "The band is the likely range.",
    hasReference && [" The dashed line is ", renderSegmentName(reference.name), "."],
    getSmallSampleNote(points.map(({ summary }) => summary)),
  ];
  return renderTrendPanel(route, "Score", partition.period, {
    points,
    conclusion: createElement("b", describeChange(change)),
    legend,
    referencePoints,
    colorName: "score",
    formatValue: (value) => formatSigned(value),
    headings: compactItems(["Reviews", "Score", "Likely range", hasReference && "Dashed line"]),
    getCells: ({ start, summary, value, low, high }) =>
      compactItems([
        formatNumber(summary.reviews),
        formatSigned(value),
        formatInterval(low, high),
        hasReference && (referenceValues.get(start) ?? "–"),
      ]),
  });
}
