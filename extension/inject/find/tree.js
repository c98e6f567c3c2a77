/* exported shadowRootOf, composedParent, composedChildren, composedClosest, treesIn, NEVER_READ, isOffLimits */

/** Editors, inputs and code: nothing in them is read or marked. */
const NEVER_READ =
  'textarea, input, select, [contenteditable]:not([contenteditable="false"]), [role="textbox"], ' +
  ".CodeMirror, .cm-editor, .monaco-editor, .ace_editor, pre, code, noscript, script, style, template";

/**
 * The element's shadow root, closed ones included where the browser shows them to extensions.
 * @param {Element} element
 * @returns {ShadowRoot | null}
 */
function shadowRootOf(element) {
  if (element.shadowRoot) return element.shadowRoot;
  if (!(element instanceof HTMLElement)) return null;
  const inFirefox = /** @type {{openOrClosedShadowRoot?: ShadowRoot | null}} */ (element).openOrClosedShadowRoot;
  if (inFirefox !== undefined) return inFirefox;
  return globalThis.chrome?.dom?.openOrClosedShadowRoot(element) ?? null;
}

/**
 * The parent element, or the host for the top of a shadow tree.
 * @param {Node} node
 * @returns {Element | null}
 */
function composedParent(node) {
  if (node instanceof ShadowRoot) return node.host;
  return node.parentElement ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : null);
}

/**
 * `closest` that also climbs out of shadow roots.
 * @param {Element} element
 * @param {string} selector
 * @returns {Element | null}
 */
function composedClosest(element, selector) {
  const found = element.closest(selector);
  if (found) return found;
  const root = element.getRootNode();
  return root instanceof ShadowRoot ? composedClosest(root.host, selector) : null;
}

/** @param {Element} element */
function isOffLimits(element) {
  return document.designMode === "on" || composedClosest(element, NEVER_READ) !== null;
}

/**
 * The child elements, those of a shadow root first.
 * @param {Element} element
 * @returns {Element[]}
 */
function composedChildren(element) {
  return [...(shadowRootOf(element)?.children ?? []), ...element.children];
}

/**
 * A tree and all the shadow trees inside it.
 * @param {Document | ShadowRoot} root
 * @returns {(Document | ShadowRoot)[]}
 */
function treesIn(root) {
  const shadowRoots = [...root.querySelectorAll("*")].flatMap((element) => shadowRootOf(element) ?? []);
  return [root, ...shadowRoots.flatMap(treesIn)];
}
