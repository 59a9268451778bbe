// Formatting and classification of statistics. A summary is a result of `summariseVotes`.

const NUMBER_FORMAT = new Intl.NumberFormat("en");

const formatNumber = (number) => NUMBER_FORMAT.format(number);
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

function formatSigned(number, decimals = 2) {
  const magnitude = Math.abs(number).toFixed(decimals);
  return Number(magnitude) ? `${number > 0 ? "+" : "−"}${magnitude}` : magnitude;
}

const formatInterval = (low, high) => `${formatSigned(low)} to ${formatSigned(high)}`;
const describeInterval = (summary) =>
  `likely ${formatInterval(summary.polarity_low, summary.polarity_high)}, from ${formatCount(summary.reviews, "review")}`;

function formatPercent(count, total = 1) {
  const percent = (100 * count) / total;
  if (percent > 0 && percent < 10) return percent < 0.05 ? "under 0.1%" : `${percent.toFixed(1)}%`;
  return percent > 99 && percent < 100 ? "over 99%" : `${Math.round(percent)}%`;
}

/** Render `name` with a line-break opportunity after each underscore, since file names use them as spaces. */
function renderSegmentName(name) {
  const parts = (name || `(no ${METADATA.segment_column ?? "name"})`).split(/(?<=_)/);
  return createElement(
    "bdi",
    parts.map((part, index) => [index > 0 && createElement("wbr"), part]),
  );
}

const renderSegmentLink = (route, segment, target) =>
  createElement("a", { href: buildHash(route, { ...target, segment }) }, renderSegmentName(segment.name));
const renderFeatureLink = (route, { name }, target) =>
  createElement("a.name", { href: buildHash(route, { ...target, feature: name }) }, name);

const SEGMENT_LABEL = METADATA.segment_column ?? "Listing";
const formatGroupName = (name) => name || "(no group)";
const formatSegmentCount = (count) =>
  METADATA.segment_column
    ? `${formatCount(count, "value")} of ${METADATA.segment_column}`
    : formatCount(count, "listing");

function formatGroupTitle({ group }) {
  if (GROUPS.length > 1) return `What customers say: ${formatGroupName(group.name)}`;
  return METADATA.title || "What customers say";
}

/** Render the review count, `extraItems`, date range and mean rating of `scope`. */
function renderSubtitle(scope, ...extraItems) {
  const [days, [meanRating]] = [getActiveDays(scope), computeMeanRatings(scope)];
  const items = compactItems([
    formatCount(scope.count, "review"),
    extraItems,
    days.length > 0 && [...new Set([days[0].day, days.at(-1).day])].map(formatDay).join(" to "),
    meanRating != null && `average rating ${meanRating.toFixed(2)} of ${METADATA.rating_scale}`,
  ]);
  return joinItems(items.map((item) => createElement("span.subtitle-item", item)));
}

/** Return the CSS class and the label for the polarity of `summary`. */
function classifyPolarity(summary) {
  const { positive, negative } = summary;
  if (isSmallSample(summary)) return { className: "small-sample", label: "Too few reviews" };
  if (summary.polarity_low > 0 && positive >= 2 * negative) return { className: "praise", label: "Liked" };
  if (summary.polarity_high < 0 && negative >= 2 * positive) return { className: "complaint", label: "Disliked" };
  return { className: "mixed", label: "Mixed" };
}

function renderPolarityTag(summary) {
  const { className, label } = classifyPolarity(summary);
  return createElement(`span.tag.${className}`, label);
}

function renderComparisonTag(first, second) {
  if (!areComparable(first, second)) return createElement("span.tag.small-sample", "Too few reviews");
  const sign = comparePolarities(first, second);
  if (!sign) return createElement("span.tag.neutral", "No clear gap");
  return sign > 0 ? createElement("span.tag.praise", "▲ Ahead") : createElement("span.tag.complaint", "▼ Behind");
}

const formatChange = ({ before, after, since }) =>
  `${formatSigned(before)} before ${formatDay(since)}, ${formatSigned(after)} since`;

const renderChangeTag = (change) =>
  Boolean(change?.sign) &&
  createElement(
    `span.tag.${change.sign > 0 ? "praise" : "complaint"}`,
    { title: formatChange(change) },
    change.sign > 0 ? "▲ Better lately" : "▼ Worse lately",
  );
