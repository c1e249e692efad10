// Builds elements. Text only ever becomes a text node, so nothing that is stored can become markup.

/**
 * Makes an element, as in h("a.chip.quiet", { href }, "text", [more]). The tag is div unless one is named.
 *
 * The attributes may be left out. An attribute that is false, null or undefined is skipped, and so is an empty child,
 * so `isShown && child` is the way to write an optional one. An attribute such as `onclick` adds a listener.
 */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.classList.add(...classes);
  const hasAttributes = children[0]?.constructor === Object;
  if (hasAttributes) setAttributes(element, children.shift());
  return fill(element, children);
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice("on".length), value);
    else if (name === "value") element.value = value;
    else element.setAttribute(name, value === true ? "" : value);
  }
}

/** Replaces an element's children, and returns the element. */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child) fragment.append(child);
  }
  element.replaceChildren(fragment);
  return element;
}

/** Returns a function that calls `action` once its own calls have paused for that long. */
export function debounced(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

/**
 * Lets a slow job drop its result when it has been started again meanwhile.
 *
 * After `const isLatest = startRun()`, `isLatest()` is true until `startRun` is next called.
 */
export function runTracker() {
  let latestRun = 0;
  return function startRun() {
    latestRun += 1;
    const thisRun = latestRun;
    return () => thisRun === latestRun;
  };
}
