// The search box, which matches segments by the words of their names.

const MAX_SEARCH_RESULTS = 8;

/** Return the `segments` whose names contain every word of `query`, with exact matches first. */
function searchSegments(segments, query) {
  const words = normalizeSearchText(query).split(/\s+/);
  const matches = segments.filter((segment) => {
    segment.searchKey ??= normalizeSearchText(segment.name);
    return words[0] ? words.every((word) => segment.searchKey.includes(word)) : segment.name.includes(query);
  });
  const scoreMatch = ({ name, searchKey }) => (name === query) + (searchKey === words.join(" "));
  return matches.sort((left, right) => scoreMatch(right) - scoreMatch(left));
}

/** Render a search box over `segments`. `getHref` returns the link target of a matching segment. */
function renderSearchBox(label, segments, getHref) {
  const input = createElement("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    autocomplete: "off",
  });
  const status = createElement("p", { role: "status" });
  const list = createElement("ul");
  // Safari does not focus a clicked link, so `focusout` would hide the dropdown before the `click` event.
  const dropdown = createElement(
    "div.search-results",
    { hidden: "", onmousedown: (event) => event.preventDefault() },
    list,
    status,
  );

  function showResults() {
    const matches = searchSegments(segments, input.value.trim());
    const renderItem = (segment) => {
      const groupSuffix = GROUPS.length > 1 && ` · ${formatGroupName(segment.group.name)}`;
      const details = createElement("small", formatCount(segment.reviews, "review"), groupSuffix);
      return createElement(
        "li",
        createElement(
          "a",
          { href: getHref(segment), onclick: resetSearch },
          renderSegmentName(segment.name),
          " ",
          details,
        ),
      );
    };
    list.replaceChildren(...matches.slice(0, MAX_SEARCH_RESULTS).map(renderItem));
    const overflowCount = matches.length - MAX_SEARCH_RESULTS;
    const overflowNote = overflowCount > 0 ? `${formatNumber(overflowCount)} more: keep typing.` : "";
    status.textContent = matches.length ? overflowNote : "No name matches.";
    dropdown.hidden = false;
  }

  function resetSearch() {
    input.value = "";
    dropdown.hidden = true;
  }

  function handleKeyDown(event) {
    if (event.key === "Escape") {
      input.focus();
      resetSearch();
    } else if (event.key === "Enter" && event.target === input && !dropdown.hidden) {
      list.querySelector("a")?.click();
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      if (dropdown.hidden) showResults();
      const focusTargets = [input, ...list.querySelectorAll("a")];
      focusTargets[focusTargets.indexOf(event.target) + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
    } else if ((event.key.length === 1 || event.key === "Backspace") && !event.ctrlKey && !event.metaKey) {
      input.focus(); // the key then edits the query, even if a result had the focus
    }
  }

  const handleFocusOut = (event) => (dropdown.hidden ||= !container.contains(event.relatedTarget));
  const container = createElement(
    "div.search",
    { onkeydown: handleKeyDown, onfocusout: handleFocusOut },
    input,
    dropdown,
  );
  input.addEventListener("input", showResults);
  input.addEventListener("click", showResults);
  return container;
}
