// Inline charts for table rows. Each also renders its values as text.

const toTrackOffset = (polarity) => `${50 + 50 * polarity}%`;
const getPolarityClass = (polarity) => (polarity < 0 ? "complaint" : "praise");

/** Render a polarity and its confidence interval on an axis from -1 to 1, with an optional `baseline` tick. */
function renderScoreMark(summary, baseline) {
  if (!summary) return createElement("span.muted", "Not mentioned");
  const { polarity, polarity_low: low, polarity_high: high } = summary;
  const description = describeInterval(summary);
  return createElement(
    `div.score.${classifyPolarity(summary).className}`,
    { title: description },
    createElement("b", formatSigned(polarity)),
    renderScreenReaderText(`, ${description}`),
    createElement(
      "span.track",
      createElement("span.interval", { style: `left: ${toTrackOffset(low)}; right: ${toTrackOffset(-high)}` }),
      baseline && createElement("span.tick", { style: `left: ${toTrackOffset(baseline.polarity)}` }),
      createElement("span.dot", { style: `left: ${toTrackOffset(polarity)}` }),
    ),
  );
}

const renderScoreHeading = (title = "Score") => [
  createElement("div", title),
  createElement(
    "div.axis",
    { "aria-hidden": true },
    createElement("span", "−1"),
    createElement("span", "0"),
    createElement("span", "+1"),
  ),
];

/** Return a function that renders diverging bars of vote counts, on a scale common to all `summaries`. */
function createVoteBarsRenderer(summaries) {
  const getMaxCount = (key) => Math.max(1, ...summaries.map((summary) => summary[key]));
  const [maxNegative, maxPositive] = [getMaxCount("complaints"), getMaxCount("praises")];
  const toFraction = (voteCount) => voteCount / (maxNegative + maxPositive);
  const getLabelWidth = (voteCount) => `${formatNumber(voteCount).length + 1}ch`;
  const renderBar = (voteCount) => createElement("span.bar", { style: `--fraction: ${toFraction(voteCount)}` });
  const style =
    `--negative-fraction: ${toFraction(maxNegative)}; ` +
    `--negative-label-width: ${getLabelWidth(maxNegative)}; --positive-label-width: ${getLabelWidth(maxPositive)}`;
  return (summary) =>
    createElement(
      isSmallSample(summary) ? "div.vote-bars.small-sample" : "div.vote-bars",
      { style },
      createElement(
        "span.complaint",
        formatNumber(summary.complaints),
        renderScreenReaderText(" complain, "),
        renderBar(summary.complaints),
      ),
      createElement(
        "span.praise",
        renderBar(summary.praises),
        formatNumber(summary.praises),
        renderScreenReaderText(" praise"),
      ),
    );
}

const renderVoteBarsHeading = () => [
  createElement("div", "Reviews"),
  createElement(
    "div.legend",
    createElement("span.complaint", "◀ complain"),
    " ",
    createElement("span.praise", "praise ▶"),
  ),
];

/** Render `label` beside a bar whose length is `fraction` of the available width. */
const renderLabelledBar = (label, fraction) =>
  createElement(
    "div.labelled-bar",
    createElement("b", label),
    createElement("span.bar-mark", createElement("span.bar", { style: `width: ${100 * fraction}%` })),
  );

const MAX_SPARKLINE_POINTS = 30;

/** Return the periods of a scope's sparklines, without those too small to give a share. */
const getSparklinePeriods = cachePerScope((scope) => {
  const partition = partitionByPeriod(scope, choosePeriod(scope, MAX_SPARKLINE_POINTS, MIN_SAMPLE_SIZE));
  const minTotal = Math.max(MIN_COMPLAINTS, (0.2 * scope.count) / partition.points.length);
  // The latest period is usually incomplete, but is where a rise shows.
  const isShown = ({ total }, index, points) => total >= (index === points.length - 1 ? MIN_COMPLAINTS : minTotal);
  return { ...partition, points: partition.points.filter(isShown) };
});

/** Render the share of `scope` that is in `reviews`, as a bar for each period, or return false without a trend. */
function renderSparkline(reviews, scope) {
  const partition = getSparklinePeriods(scope);
  const { points, period } = partition;
  if (points.length < 2) return false;
  const counts = countReviews(reviews, scope, partition);
  const shares = points.map(({ bucket, total }) => counts[bucket] / total);
  const maxShare = Math.max(...shares) || 1;
  const describePoint = (index) => `${formatPercent(shares.at(index))} in ${points.at(index).label}`;
  return createElement(
    "span.sparkline",
    { role: "img", "aria-label": `Share by ${period.name}, from ${describePoint(0)} to ${describePoint(-1)}` },
    shares.map((share, index) =>
      createElement("i", { title: describePoint(index), style: `height: ${(100 * share) / maxShare}%` }),
    ),
  );
}

const SCORE_NOTE =
  "Scores run from −1 (all strong complaints) to +1 (all strong praise). " +
  "The line through a dot is the range in which the true score most likely lies.";
const getSmallSampleNote = (summaries) =>
  summaries.some((summary) => summary && isSmallSample(summary)) &&
  ` A hollow dot rests on fewer than ${MIN_SAMPLE_SIZE} reviews.`;
