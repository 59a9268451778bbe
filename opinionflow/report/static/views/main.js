// The navigation bar and toolbar, and rendering of the view that the URL fragment selects.

const mainElement = document.getElementById("view");
const tabList = createElement("nav", { "aria-label": "Views" });
const groupSelect = createElement(
  "select",
  {
    "aria-label": "Group",
    onchange: () =>
      (location.hash = buildHash(currentRoute, { group: GROUPS[groupSelect.selectedIndex], segment: null })),
  },
  GROUPS.map(({ name }) => createElement("option", formatGroupName(name))),
);
const filterBar = createFilterBar();
const downloadButton = createElement(
  "button",
  { type: "button", id: "download", onclick: () => downloadCsv(document.title, currentView.getRecords()) },
  "Download CSV",
);

// The scroll position and `expansions` of each history entry, by the id in its state.
const historyEntries = new Map();
let currentEntry, currentRoute, currentView;
let isParameterChange = false;

/** Change parameters of the current view, retaining the scroll position and the focus. */
function changeParameters(changes) {
  const hash = updateHash(changes);
  isParameterChange = hash !== location.hash;
  location.hash = hash;
}

/** Return the function that builds `{ title, lead, controls, body, getRecords }` for `route`. */
function selectViewBuilder({ missingName, scope, theme, feature, view, rival, group }) {
  if (missingName != null) return buildNotFoundView;
  if (!scope.count) return buildEmptyView;
  if (theme) return buildThemeView;
  if (feature) return buildFeatureView;
  if (Object.hasOwn(THEME_LISTS, view)) return buildListView;
  if (view === "heatmap") return buildHeatmapView;
  if (view === "versions") return buildVersionsView;
  if (view === "quotes") return buildQuoteSearchView;
  if (view === "compare" && group.segments.length > 1) return buildGridView;
  return rival ? buildRivalView : buildOverviewView;
}

const buildNotFoundView = ({ missingName }) => ({
  title: "Not in this report",
  lead: `There are no figures here for “${missingName}”.`,
});

const buildEmptyView = ({ filters }) => ({
  title: "No reviews in view",
  lead: filters.isActive
    ? "No analysed review passes these filters. Widen or clear them."
    : "None of these records could be analysed.",
});

function updateNavigation(route) {
  const { group } = route;
  const currentTab = route.view ?? (route.theme || route.feature || route.rival ? null : "overview");
  const renderTab = (view, label, target) =>
    createElement(
      "a",
      {
        href: buildHash(route, { view: view === "overview" ? null : view, ...target }),
        "aria-current": view === currentTab ? "page" : null,
      },
      label,
    );
  tabList.replaceChildren(
    ...compactItems([
      renderTab("overview", "Overview"),
      renderTab("fix", "What to fix first"),
      group.topics.length > 0 && renderTab("heatmap", "Heat map"),
      VERSIONS.length > 1 && renderTab("versions", "Versions", ARE_SEGMENTS_VERSIONS ? { segment: null } : {}),
      group.segments.length > 1 && renderTab("compare", "Compare", { segment: null }),
      EXCERPTS.length > 0 && renderTab("quotes", "Quotes"),
    ]),
  );
  groupSelect.selectedIndex = GROUPS.indexOf(group);
  filterBar.sync(route.filters);
}

/** Render links to the parent views. They also identify the scope of the current view. */
function renderBreadcrumbs(route, buildView) {
  const { segment, rival } = route;
  const isOverview = buildView === buildOverviewView;
  const links = compactItems([
    (segment || !isOverview) &&
      createElement("a", { href: buildHash(route, { segment: null }) }, formatGroupTitle(route)),
    segment && !isOverview && renderSegmentLink(route, segment),
    rival && buildView !== buildRivalView && createElement("a", { href: buildHash(route, { rival }) }, "Side by side"),
  ]);
  return (
    links.length > 0 &&
    createElement(
      "nav.breadcrumbs",
      { "aria-label": "Where you are" },
      links.map((link) => [link, " › "]),
    )
  );
}

/** Save the scroll position of the entry that is being left, and make the browser's current one `currentEntry`. */
function switchHistoryEntry() {
  if (currentEntry) currentEntry.scrollPosition = scrollY;
  if (!history.state?.id) history.replaceState({ id: Math.random() }, "");
  const initialEntry = isParameterChange
    ? { ...currentEntry, expansions: { ...expansionState } }
    : { scrollPosition: 0, expansions: {} };
  currentEntry = historyEntries.get(history.state.id) ?? initialEntry;
  historyEntries.set(history.state.id, currentEntry);
  expansionState = currentEntry.expansions;
}

/** Render the view for `location.hash`. `event` is undefined on the initial page load. */
function renderCurrentRoute(event) {
  const focusedElement = document.activeElement;
  switchHistoryEntry();
  const route = (currentRoute = resolveRoute());
  const buildView = selectViewBuilder(route);
  const { title, lead, controls, body, getRecords } = (currentView = buildView(route));
  const heading = createElement("h1", { tabindex: -1 }, title);
  updateNavigation(route);
  downloadButton.disabled = !getRecords;
  mainElement.replaceChildren(
    ...compactItems([
      renderBreadcrumbs(route, buildView),
      createElement("div.heading", createElement("div", heading, createElement("p.lead", lead)), controls),
      route.filters.isActive &&
        createElement("p.filter-status", { role: "status" }, `Only reviews ${describeFilters(route.filters)}`),
      route.missingName == null && renderOmissionNotice(route.scope, buildView === buildOverviewView),
      body,
    ]),
  );
  const segmentName = route.segment?.name ?? "";
  document.title = heading.textContent.includes(segmentName)
    ? heading.textContent
    : `${heading.textContent} · ${segmentName}`;
  mainElement.ariaBusy = false;
  mainElement.dataset.hash = location.hash;
  scrollTo(0, currentEntry.scrollPosition);
  const control = isParameterChange && document.getElementById(focusedElement.id);
  if (event && focusedElement !== groupSelect)
    (control && !control.hidden ? control : heading).focus({ preventScroll: true });
  isParameterChange = false;
}

const segmentSearchBox = renderSearchBox(
  METADATA.segment_column ? `Find by ${METADATA.segment_column}` : "Find a listing",
  SEGMENTS,
  (segment) => buildHash(currentRoute, { group: segment.group, segment }),
);
document
  .getElementById("navbar")
  .append(createElement("div", tabList, GROUPS.length > 1 && groupSelect, SEGMENTS.length > 0 && segmentSearchBox));
document.getElementById("toolbar").append(...compactItems([filterBar.element, downloadButton]));
history.scrollRestoration = "manual";
addEventListener("hashchange", renderCurrentRoute);
renderCurrentRoute();
