// A scope is the set of reviews that a view's figures are computed from. A partition splits it into buckets.

const SINGLE_BUCKET = { buckets: new Int32Array(REVIEW_COUNT), size: 1 };
const BY_DAY = { buckets: REVIEWS.day, size: VALUES.day.length };
const BY_SEGMENT = { buckets: REVIEWS.segment, size: VALUES.segment.length };
const BY_VERSION = { buckets: REVIEWS.version, size: VALUES.version.length };

/** Return whether each of `values` is within the limits. Null is, only if both limits are null. */
const testRange = (values, min, max) =>
  values.map((value) => (min ?? max) == null || (value != null && value >= (min ?? value) && value <= (max ?? value)));

/**
 * Select the records of the route's group that pass its filters and `isMember`.
 * `mask` and `reviews` have those that were analysed, and `unanalysed` the others.
 */
function createScope({ group, filters }, isMember) {
  const isDayIncluded = testRange(VALUES.day, filters.since, filters.until);
  const isRatingIncluded = testRange(VALUES.rating, filters.minRating, filters.maxRating);
  const [mask, reviews, unanalysed] = [new Uint8Array(REVIEW_COUNT), new Int32Array(REVIEW_COUNT), []];
  const { group: groups, day: days, rating: ratings, omission: omissions } = REVIEWS;
  let count = 0;
  for (let review = 0; review < REVIEW_COUNT; review++) {
    if (groups[review] !== group.index || !isDayIncluded[days[review]] || !isRatingIncluded[ratings[review]]) continue;
    if (!isMember(review)) continue;
    if (omissions[review]) unanalysed.push(review);
    else mask[(reviews[count++] = review)] = 1;
  }
  return {
    mask,
    reviews: reviews.subarray(0, count),
    count,
    unanalysed: Int32Array.from(unanalysed),
    cache: new Map(),
  };
}

/** Return the scope of `segment`, or the group's total if it is null. */
const createSegmentScope = (route, segment) =>
  createScope(route, (review) =>
    segment ? REVIEWS.segment[review] === segment.index && isInSegment(review) : REVIEWS.is_counted[review] === 1,
  );

/** Return the union of the segments' scopes, to be partitioned `BY_SEGMENT`. */
const createAllSegmentsScope = (route) => createScope(route, isInSegment);

/** Wrap `compute(scope, ...others)` so that it runs once per scope. */
const cachePerScope =
  (compute) =>
  (scope, ...others) => {
    if (!scope.cache.has(compute)) scope.cache.set(compute, compute(scope, ...others));
    return scope.cache.get(compute);
  };

/** Count those of `reviews` that are in `scope`, by bucket. */
function countReviews(reviews, { mask }, { buckets, size } = SINGLE_BUCKET) {
  const counts = new Int32Array(size);
  for (let index = 0; index < reviews.length; index++) counts[buckets[reviews[index]]] += mask[reviews[index]];
  return counts;
}

/** Return the number of `reviews` in `mask`, and the sums of their ratings. Without `mask`, all are included. */
function sumRatings(reviews, mask) {
  let [count, ratedCount, sum, squares] = [0, 0, 0, 0];
  for (let index = 0; index < reviews.length; index++) {
    if (mask && !mask[reviews[index]]) continue;
    count++;
    const rating = RATINGS[reviews[index]];
    if (Number.isNaN(rating)) continue;
    ratedCount++;
    sum += rating;
    squares += rating * rating;
  }
  return { count, ratedCount, sum, squares, mean: ratedCount ? sum / ratedCount : null };
}

const getRatingSums = cachePerScope((scope) => sumRatings(scope.reviews));

/** Return, by bucket, the mean rating of all records, including those whose text was not analysed, or null. */
function computeMeanRatings(scope, { buckets, size } = SINGLE_BUCKET) {
  const [counts, sums] = [new Int32Array(size), new Float64Array(size)];
  for (const reviews of [scope.reviews, scope.unanalysed]) {
    for (let index = 0; index < reviews.length; index++) {
      const review = reviews[index];
      if (Number.isNaN(RATINGS[review])) continue;
      counts[buckets[review]]++;
      sums[buckets[review]] += RATINGS[review];
    }
  }
  return Array.from(counts, (count, bucket) => (count ? sums[bucket] / count : null));
}

/** Return `{ index, day, count }` for each day on which the scope has reviews, in ascending order. */
const getActiveDays = cachePerScope((scope) =>
  [...countReviews(scope.reviews, scope, BY_DAY)]
    .map((count, index) => ({ index, day: VALUES.day[index], count }))
    .filter(({ index, count }) => index > 0 && count > 0),
);

/** Partition the reviews by `getBucket(day)`, which counts from 1. Bucket 0 has the undated ones. */
function partitionByDay(getBucket, size) {
  const dayBuckets = new Int32Array(VALUES.day.length).map((_, index) => index && getBucket(VALUES.day[index]));
  return { buckets: takeValues(dayBuckets, REVIEWS.day), size };
}
