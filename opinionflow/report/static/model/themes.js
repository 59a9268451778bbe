// The figures of themes within a scope, as in the `themes` table, and their order.

const MIN_COMPLAINTS = 5; // for a rating gap to be significant
const SUFFICIENT_RATED_COUNT = 200; // regardless of the fraction of reviews that have a rating

/** Return the reviews whose vote on a feature has `flag`, which is 1 for a complaint and 2 for praise. */
function selectFlaggedReviews({ reviews, flags }, flag) {
  const selected = new Int32Array(reviews.length);
  let count = 0;
  for (let index = 0; index < reviews.length; index++) if (flags[index] & flag) selected[count++] = reviews[index];
  return selected.slice(0, count);
}

/** Return a theme for each feature, with the reviews that complain of it. It has no `theme` index. */
function listFeatureComplaints(group) {
  group.featureComplaints ??= group.features
    .filter((feature) => !feature.names_entity)
    .map((feature) => ({
      name: feature.name,
      feature: feature.feature,
      kind: "complaint",
      reviews: selectFlaggedReviews(feature, 1),
    }));
  return group.featureComplaints;
}

const hasComplaintThemes = (group) => group.themes.some(({ kind }) => kind === "complaint");

/**
 * Return the group's themes. Without topics, a bare "the wifi was terrible" has no theme, so a feature is the fallback
 * if themes have under half of its complaints.
 */
function listThemes(group) {
  if (group.topics.length && hasComplaintThemes(group)) return group.themes;
  const countThemedComplaints = ({ name }) =>
    sumNumbers(
      group.themes.filter(({ kind, feature }) => kind === "complaint" && feature === name).map(({ length }) => length),
    );
  const features = listFeatureComplaints(group).filter(
    (feature) => 2 * countThemedComplaints(feature) < feature.reviews.length,
  );
  return [...group.themes, ...features];
}

/** Return the figures of `theme`. `impact` is the rise in the mean rating if its reviews are excluded. */
function measureTheme(theme, scope) {
  const [themeSums, scopeSums] = [sumRatings(theme.reviews, scope.mask), getRatingSums(scope)];
  const figures = {
    theme,
    reviews: themeSums.count,
    share: themeSums.count / scope.count,
    rating: themeSums.mean,
    ratingGap: null,
    impact: 0,
  };
  const otherCount = scopeSums.ratedCount - themeSums.ratedCount;
  if (!themeSums.ratedCount || !otherCount) return figures;
  const otherRating = (scopeSums.sum - themeSums.sum) / otherCount;
  const ratingGap = themeSums.mean - otherRating;
  // The deviation is that of all ratings, so that a few equal ratings cannot make the interval narrow.
  const variance = Math.max(0, scopeSums.squares / scopeSums.ratedCount - scopeSums.mean ** 2);
  const margin = Z_95 * Math.sqrt(variance * (1 / themeSums.ratedCount + 1 / otherCount));
  const isSignificant =
    Math.min(themeSums.ratedCount, otherCount) >= MIN_COMPLAINTS && -ratingGap > margin + 1e-6;
  return {
    ...figures,
    otherRating,
    ratingGap,
    impact: isSignificant ? (-ratingGap * themeSums.ratedCount) / scopeSums.ratedCount : 0,
  };
}

/** Return the figures of those `themes` that occur in `scope`, with their `trend` test, most reviewed first. */
function measureThemes(themes, scope) {
  const rows = themes.map((theme) => measureTheme(theme, scope)).filter(({ reviews }) => reviews);
  testRising(
    rows.map(({ theme }) => theme),
    scope,
  ).forEach((trend, index) => (rows[index].trend = trend));
  return rows.sort((left, right) => right.reviews - left.reviews);
}

const getThemeFigures = cachePerScope((scope, group) => measureThemes(listThemes(group), scope));
const selectThemes = ({ scope, group }, kind) =>
  getThemeFigures(scope, group).filter(({ theme }) => theme.kind === kind);

/** Return whether ratings can rank complaints. A rating filter truncates them, which distorts the gaps. */
function canRankByRating({ scope, filters }) {
  const { ratedCount, squares, mean } = getRatingSums(scope);
  const isHalfRated = ratedCount >= MIN_SAMPLE_SIZE && 2 * ratedCount >= scope.count;
  const hasVariance = squares / ratedCount - mean ** 2 > 1e-9;
  return filters.minRating == null && (isHalfRated || ratedCount >= SUFFICIENT_RATED_COUNT) && hasVariance;
}

/** Order `complaints`, which are most reviewed first, by impact if ratings allow. */
const rankComplaints = (route, complaints) =>
  canRankByRating(route) ? complaints.toSorted((left, right) => right.impact - left.impact) : complaints;

/** Return the number of recent reviews beyond those that the earlier share predicts. */
const countExcessReviews = ({ recent, recentShare, earlierShare }) => recent * (1 - earlierShare / recentShare);

const selectRisingComplaints = (route) =>
  selectThemes(route, "complaint")
    .filter(({ trend }) => trend?.isRising)
    .sort((left, right) => countExcessReviews(right.trend) - countExcessReviews(left.trend));
