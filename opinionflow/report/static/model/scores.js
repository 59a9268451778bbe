// Summaries of votes, as in mining/aggregation/summaries.py, and comparisons between them.

const Z_95 = 1.959964;
const MIN_SAMPLE_SIZE = 10; // a statistic of fewer reviews is not ranked or compared
const MIN_POLARITY_DIFFERENCE = 0.05; // a smaller difference is not reported, even if it is significant
const CHANGE_WINDOW_SHARES = [1 / 3, 0.1, 0.03];
const VOTE_SUM_KEYS = ["reviews", "positive", "negative", "complaints", "praises", "total", "sum_of_squares"];
const POLARITIES = Float64Array.from(VALUES.polarity);

/** Return the `VOTE_SUM_KEYS` of the votes on `feature` in `scope`, by bucket. */
function sumVotes({ reviews, polarity, flags }, { mask }, { buckets, size } = SINGLE_BUCKET) {
  const width = VOTE_SUM_KEYS.length;
  const sums = new Float64Array(size * width);
  for (let index = 0; index < reviews.length; index++) {
    if (!mask[reviews[index]]) continue;
    const offset = buckets[reviews[index]] * width;
    const value = POLARITIES[polarity[index]];
    sums[offset]++;
    sums[offset + 1] += +(value > 0);
    sums[offset + 2] += +(value < 0);
    sums[offset + 3] += flags[index] & 1;
    sums[offset + 4] += flags[index] >> 1;
    sums[offset + 5] += value;
    sums[offset + 6] += value * value;
  }
  return Array.from({ length: size }, (_, bucket) => sums.subarray(bucket * width, (bucket + 1) * width));
}

/** Return the counts, mean and 95% interval of the total of some results of `sumVotes`, or null if it is empty. */
function summariseVotes(...sums) {
  const [reviews, positive, negative, complaints, praises, total, squares] = VOTE_SUM_KEYS.map((_, index) =>
    sumNumbers(sums.map((values) => values[index])),
  );
  if (!reviews) return null;
  const adjustedCount = reviews + Z_95 ** 2;
  const centre = total / adjustedCount;
  const margin = Z_95 * Math.sqrt(((squares + Z_95 ** 2) / adjustedCount - centre ** 2) / adjustedCount);
  const interval = { polarity_low: Math.max(centre - margin, -1), polarity_high: Math.min(centre + margin, 1) };
  return { reviews, complaints, praises, positive, negative, polarity: total / reviews, ...interval };
}

const summariseFeature = (feature, scope) => summariseVotes(...sumVotes(feature, scope));

const getChangeWindows = cachePerScope((scope) => partitionByWindow(scope, CHANGE_WINDOW_SHARES));

function scoreFeature(feature, scope) {
  const windows = getChangeWindows(scope);
  const sums = sumVotes(feature, scope, windows);
  return { feature, summary: summariseVotes(...sums), change: detectChange(sums, windows.starts) };
}

/** Return the scores of the features that have a vote in `scope`, most discussed first. */
const getFeatureScores = cachePerScope((scope, group) =>
  group.features
    .map((feature) => scoreFeature(feature, scope))
    .filter(({ summary }) => summary)
    .sort((left, right) => right.summary.reviews - left.summary.reviews),
);

/**
 * Compare the votes of each recent window with the earlier ones.
 * Return null if no window could be tested. Otherwise `sign` is 1 for better, -1 for worse or 0 for unclear.
 */
function detectChange(sums, starts) {
  const testWindow = (since, index) => {
    const [before, after] = splitAtWindow(sums, index).map((part) => summariseVotes(...part));
    if (!areComparable(before, after)) return null;
    // Disjoint intervals are a conservative test, because a page makes dozens of comparisons.
    const separation = Math.max(after.polarity_low - before.polarity_high, before.polarity_low - after.polarity_high);
    const difference = after.polarity - before.polarity;
    const isClear = separation > 0 && Math.abs(difference) >= MIN_POLARITY_DIFFERENCE;
    return {
      since,
      before: before.polarity,
      after: after.polarity,
      separation,
      sign: isClear ? Math.sign(difference) : 0,
    };
  };
  const changes = starts.map(testWindow).filter(Boolean);
  return (
    changes.sort(
      (left, right) => Math.abs(right.sign) - Math.abs(left.sign) || right.separation - left.separation,
    )[0] ?? null
  );
}

/**
 * Return the reviews that the route's scope is compared with, which never include its own, or null if none.
 * The entities that `--entity` excludes are embedded only as totals, which no filter or trend can divide.
 */
function findPeers(route) {
  const { group, segment, filters } = route;
  const totals = METADATA.unselected_votes.filter((row) => row.group === group.index);
  if (totals.length ? filters.isActive : !segment || group.segments.length < 2) return null;
  const isPeer = (review) => segment && REVIEWS.is_counted[review] && REVIEWS.segment[review] !== segment.index;
  const scope = createScope(route, isPeer);
  const getTotals = (feature) =>
    totals.filter((row) => row.feature === feature.feature).map((row) => VOTE_SUM_KEYS.map((key) => row[key]));
  return {
    scope: totals.length ? null : scope,
    summarise: (feature) => summariseVotes(...sumVotes(feature, scope), ...getTotals(feature)),
  };
}

const isSmallSample = (summary) => summary.reviews < MIN_SAMPLE_SIZE;
const areComparable = (first, second) => first && second && !isSmallSample(first) && !isSmallSample(second);

/** Return the midpoint of the confidence interval, which shrinks towards 0 for a small sample. */
const getIntervalMidpoint = (summary) => (summary.polarity_low + summary.polarity_high) / 2;

/** Return 1 if the polarity of `first` is significantly above that of `second`, -1 if below, and otherwise 0. */
function comparePolarities(first, second) {
  if (!areComparable(first, second)) return 0;
  const getMargin = (summary) => (summary.polarity_high - summary.polarity_low) / 2;
  const difference = getIntervalMidpoint(first) - getIntervalMidpoint(second);
  const isSignificant = Math.abs(difference) > Math.hypot(getMargin(first), getMargin(second));
  const sign = Math.sign(difference);
  return isSignificant && (first.polarity - second.polarity) * sign >= MIN_POLARITY_DIFFERENCE ? sign : 0;
}

/**
 * Return `{ segment, summary, rank }` for the segments with a vote on `feature`, best first.
 * Pseudo-votes at the mean keep small samples from either end. The smallest come last, with no rank.
 */
function rankSegments(route, feature) {
  const sums = sumVotes(feature, createAllSegmentsScope(route), BY_SEGMENT);
  const rows = route.group.segments
    .map((segment) => ({ segment, summary: summariseVotes(sums[segment.index]) }))
    .filter(({ summary }) => summary);
  const getTotal = ({ summary }) => summary.reviews * summary.polarity;
  const prior = sumNumbers(rows.map(getTotal)) / sumNumbers(rows.map(({ summary }) => summary.reviews));
  const smooth = (row) => (getTotal(row) + MIN_SAMPLE_SIZE * prior) / (row.summary.reviews + MIN_SAMPLE_SIZE);
  return rows
    .sort((left, right) => isSmallSample(left.summary) - isSmallSample(right.summary) || smooth(right) - smooth(left))
    .map((row, index) => ({ ...row, rank: isSmallSample(row.summary) ? null : index + 1 }));
}
