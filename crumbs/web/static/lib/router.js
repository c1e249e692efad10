// The current view and its state are kept in the address, as #/view?key=value, so that reloading and going back work.

export function readAddress() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { view: path || "memories", params: Object.fromEntries(new URLSearchParams(query)) };
}

/** Encodes the values that are not empty. */
export function queryString(values) {
  const given = Object.entries(values).filter(([, value]) => value);
  return new URLSearchParams(given).toString();
}

/** Returns the address of a view in the current project. */
export function href(view, params = {}) {
  const query = queryString({ project: readAddress().params.project, ...params });
  return query ? `#/${view}?${query}` : `#/${view}`;
}

export function go(view, params) {
  location.hash = href(view, params);
}

/** Records a change within the view, without drawing it again. */
export function updateAddress(changes) {
  const { view, params } = readAddress();
  history.replaceState(null, "", href(view, { ...params, ...changes }));
}

/** Draws the view again, after a change to the stores. */
export function refresh() {
  dispatchEvent(new Event("crumbs:refresh"));
}
