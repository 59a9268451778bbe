// Download of the current view's figures as CSV.

/** Quote a cell. Text that a spreadsheet would evaluate as a formula gets a leading apostrophe. */
function formatCsvCell(value) {
  if (typeof value === "number") return String(Number(value.toPrecision(12)));
  if (typeof value !== "string") return String(value ?? "");
  const text = /^[\t\r\n]|^\s*[=+\-@＝＋－＠]/.test(value) ? `'${value}` : value;
  // Excel ignores the quotes if its delimiter is not the comma, so a formula can also start within the text.
  const escapedText = text.replace(/([;\t\r\n])([ "]*[=+\-@＝＋－＠])/g, "$1'$2");
  return `"${escapedText.replaceAll('"', '""')}"`;
}

/** Format `records` as CSV, with a column for each key that any of them has. */
function formatCsv(records) {
  const columns = [...new Set(records.flatMap(Object.keys))];
  const rows = [columns, ...records.map((record) => columns.map((column) => record[column]))];
  return rows.map((row) => `${row.map(formatCsvCell).join(",")}\r\n`).join("");
}

function downloadCsv(title, records) {
  // Excel needs the byte order mark to read UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", formatCsv(records)], { type: "text/csv" }));
  const name =
    normalizeSearchText(title)
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-")
      .slice(0, 80) ?? "report";
  createElement("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Convert a result of `measureThemes` to a record with the columns of the `themes` table. */
const toThemeRecord = ({ theme, reviews, share, ratingGap, trend }) => ({
  kind: theme.kind,
  [theme.theme ? "theme" : "feature"]: theme.name,
  reviews,
  share,
  rating_gap: ratingGap,
  rising: trend?.isRising,
  recent_since: trend && formatIsoDay(trend.since),
  recent_share: trend?.recentShare,
  earlier_share: trend?.earlierShare,
});

const toFeatureRecord = ({ feature, summary }) => ({ kind: "score", feature: feature.name, ...summary });
