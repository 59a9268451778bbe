// The text search over the embedded quotes.

const SEARCH_PAGE_SIZE = 20;

function buildQuoteSearchView(route) {
  const themes = new Map(route.group.themes.map((theme) => [theme.theme, theme]));
  const input = createElement("input.quote-search", {
    type: "search",
    id: "quote-search",
    value: route.parameters.get("q"),
    placeholder: "Search the quotes",
    "aria-label": "Search the quotes",
    autocomplete: "off",
    oninput: handleInput,
  });
  const [status, results] = [createElement("p.note", { role: "status" }), createElement("div")];
  let quotes;

  function renderItem(quote) {
    const theme = themes.get(QUOTES.theme[quote]);
    const item = renderQuote(route, quote, { view: "quotes" }, theme && renderThemeLink(route, theme));
    item.classList.add(theme?.kind ?? (QUOTES.sign[quote] === QUOTE_SIGNS.complaint ? "complaint" : "praise"));
    return item;
  }

  function showResults() {
    quotes = searchQuotes(route.scope, input.value);
    const list = createElement("ul.quotes");
    status.textContent = quotes.length
      ? `${formatCount(quotes.length, "quote")}, the latest first.`
      : "No quote matches.";
    results.replaceChildren(list, paginateItems("quotes", list, quotes, SEARCH_PAGE_SIZE, renderItem, "More quotes"));
  }

  function handleInput() {
    history.replaceState(history.state, "", updateHash({ q: input.value || null }));
    mainElement.dataset.hash = location.hash;
    delete expansionState.quotes;
    showResults();
  }

  showResults();
  return {
    title: ["Quotes", route.segment && [": ", renderSegmentName(route.segment.name)]],
    lead: "Search the sentences that this file quotes. They are a sample, so a count here is not a count of reviews.",
    body: createElement("section.panel", input, status, results),
    getRecords: () =>
      quotes.map((quote) => ({ theme: themes.get(QUOTES.theme[quote])?.name, ...toQuoteRecord(quote) })),
  };
}
