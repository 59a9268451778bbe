// Decoding of the embedded data. encoding.py defines the formats, and content.py the tables.

/** Decode base64 in browsers that lack the much faster `Uint8Array.fromBase64`. */
function decodeBase64(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

function inflateBlock(element) {
  const bytes = (Uint8Array.fromBase64 ?? decodeBase64)(element.textContent);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")));
}

function mergeBytePlanes(buffer) {
  const [planeCount] = new Uint8Array(buffer);
  const length = (buffer.byteLength - 1) / planeCount;
  const values = new Int32Array(new Uint8Array(buffer, 1, length));
  for (let planeIndex = 1; planeIndex < planeCount; planeIndex++) {
    const plane = new Uint8Array(buffer, 1 + planeIndex * length, length);
    for (let index = 0; index < length; index++) values[index] |= plane[index] << (8 * planeIndex);
  }
  return values;
}

/** Return the columns of an embedded table, by name. */
async function loadTable(tableName) {
  const loadColumn = async (element) => [
    element.id.split(".")[1],
    mergeBytePlanes(await inflateBlock(element).arrayBuffer()),
  ];
  const elements = document.querySelectorAll(`script[id^="${tableName}."]`);
  return Object.fromEntries(await Promise.all([...elements].map(loadColumn)));
}

/** Add to each of `lists` its slice of `columns`, with the delta-encoded `reviews` decoded. */
function attachColumns(lists, columns) {
  let offset = 0;
  for (const list of lists) {
    for (const name in columns) list[name] = columns[name].subarray(offset, offset + list.length);
    const { reviews } = list;
    for (let index = 1; index < reviews.length; index++) reviews[index] += reviews[index - 1];
    offset += list.length;
  }
  return Map.groupBy(lists, (list) => list.group);
}

/** Return the items of the typed array `values` at `indices`. A loop is several times as fast as `map`. */
function takeValues(values, indices) {
  const result = new values.constructor(indices.length);
  for (let index = 0; index < indices.length; index++) result[index] = values[indices[index]];
  return result;
}

const loadJson = (id) => inflateBlock(document.getElementById(id)).json();
const POSTING_TABLES = ["features", "themes", "topics", "pairs"];
const [METADATA, EXCERPTS, REVIEWS, QUOTES, ...postingColumns] = await Promise.all([
  ...["metadata", "excerpts"].map(loadJson),
  ...["reviews", "quotes", ...POSTING_TABLES].map(loadTable),
]);

// The values that the columns index. Index 0 is null.
const VALUES = METADATA.values;
const REVIEW_COUNT = REVIEWS.group.length;
const RATINGS = takeValues(
  Float64Array.from(VALUES.rating, (rating) => rating ?? NaN),
  REVIEWS.rating,
);

/** The groups, largest first. Each has its `segments`, and its posting lists under each of `POSTING_TABLES`. */
const GROUPS = METADATA.groups;
POSTING_TABLES.forEach((tableName, index) => {
  const listsByGroup = attachColumns(METADATA.lists[tableName], postingColumns[index]);
  for (const group of GROUPS) group[tableName] = listsByGroup.get(group.index) ?? [];
});
for (const feature of METADATA.lists.features) feature.name = VALUES.feature[feature.feature];

/** An entity includes its copies, as in the `summary` table. A value of `--by` spans entities, so does not. */
const isInSegment = (review) => METADATA.segment_column == null || REVIEWS.is_counted[review] === 1;

/** List the entities, or the values of `--by`, most reviewed first. The rows of a segment are adjacent. */
function listSegments() {
  if (VALUES.segment.length < 3) return []; // a comparison needs two
  const groups = new Map(GROUPS.map((group) => [group.index, group]));
  const segments = [];
  for (let review = 0, segment; review < REVIEW_COUNT; review++) {
    const index = REVIEWS.segment[review];
    if (segment?.index !== index || segment.group.index !== REVIEWS.group[review]) {
      segment = { index, name: VALUES.segment[index], group: groups.get(REVIEWS.group[review]), reviews: 0 };
      segments.push(segment);
    }
    if (isInSegment(review) && !REVIEWS.omission[review]) segment.reviews++;
  }
  return segments.sort((left, right) => right.reviews - left.reviews);
}

const SEGMENTS = listSegments();
for (const group of GROUPS) group.segments = [];
for (const segment of SEGMENTS) segment.group.segments.push(segment);
