// The notice of records whose text was not analysed.

const MAX_NOTICE_ITEMS = 4;
const MIN_PROMINENT_OMISSION_SHARE = 0.05;
const OMISSION_LABELS = {
  empty: "with no words",
  unreadable: "garbled",
  too_long: "too long",
  failed: "that could not be analysed",
};

function formatOmission(omission) {
  const [reason, code] = omission.split(":");
  if (!code) return OMISSION_LABELS[reason];
  const isKnown = /^[a-z]{2,3}$/.test(code) && code !== "und";
  return `in ${(isKnown && new Intl.DisplayNames("en", { type: "language", fallback: "none" }).of(code)) || "an unidentified language"}`;
}

/** Render the share of the scope's records that were not analysed, by language or other reason. Only the overview notes a small one. */
function renderOmissionNotice(scope, isOverview) {
  const { unanalysed, count } = scope;
  if (!unanalysed.length) return false;
  const total = count + unanalysed.length;
  const counts = [...Map.groupBy(unanalysed, (review) => formatOmission(VALUES.omission[REVIEWS.omission[review]]))]
    .map(([label, reviews]) => [label, reviews.length])
    .sort((left, right) => right[1] - left[1]);
  const otherCount = sumNumbers(counts.splice(MAX_NOTICE_ITEMS).map(([, itemCount]) => itemCount));
  if (otherCount) counts.push([otherCount > 1 ? "others" : "other", otherCount]);
  const isProminent = unanalysed.length >= MIN_PROMINENT_OMISSION_SHARE * total;
  if (!isProminent && !isOverview) return false;
  const formatItem = ([label, itemCount]) =>
    `${formatNumber(itemCount)} ${label}${isProminent ? ` (${formatPercent(itemCount, total)})` : ""}`;
  return createElement(
    isProminent ? "p.omissions.caveat" : "p.omissions.note",
    createElement("b", `${formatPercent(unanalysed.length, total)} of ${formatCount(total, "record")} left out: `),
    `${counts.map(formatItem).join(", ")}.`,
    sumRatings(unanalysed).ratedCount > 0 && " The average rating includes them, and no other figure does.",
  );
}
