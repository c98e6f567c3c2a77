/* global VOCABULARY, signatureOf, composedParent */
/* exported namesOf, hasTime, cueInText, findCues */

/** @typedef {"time" | "reply" | "action" | "floor" | "readMore" | "detail"} TextCue */

/**
 * What the page's authors call an element, in lower case with camel case split.
 * @param {Element} element
 */
function namesOf(element) {
  let names = element.localName.includes("-") ? element.localName : "";
  for (const attribute of ["class", "id", "itemprop", "data-testid", "data-role", "slot", "component", "rel"]) {
    const value = element.getAttribute(attribute);
    if (value) names += ` ${value}`;
  }
  return (
    names
      .replace(/([a-z])([A-Z])/g, "$1-$2")
      .toLowerCase()
      // Utility classes and flags describe looks and state, not what the element is.
      .replace(
        / (?:\S+:|(?:text|has|no|with|is|by|tag|category|justify|align|comment-author(?=-))-|by(?:user|post))\S*/g,
        (name) => (/^ text-(?:body|content|wrap|box|container)/.test(name) ? name : ""),
      )
  );
}

/** @param {string} text In lower case. */
function hasTime(text) {
  return VOCABULARY.text.times.some(
    ({ hints, pattern }) => hints.some((hint) => text.includes(hint)) && pattern.test(text),
  );
}

/**
 * @param {string} written Trimmed.
 * @param {Exclude<TextCue, "time">[]} labels The cues to look for besides a time.
 * @returns {TextCue | undefined}
 */
function cueInText(written, labels = ["reply", "action", "floor", "detail", "readMore"]) {
  const { byline, membership } = VOCABULARY.text;
  if (written.length > 120) return undefined;
  const text = written.toLowerCase();
  if (text.length > 64) return byline.test(text) && hasTime(text) ? "time" : undefined;
  if (hasTime(text)) {
    if (membership.test(text)) return "detail";
    // A sentence that mentions a date is not a timestamp.
    return /[，。！？]|[a-z]{2}[!?]/.test(text) && !byline.test(text) ? undefined : "time";
  }
  return text.length > 24 ? undefined : labels.find((label) => VOCABULARY.text[label].test(text));
}

const findCues = (() => {
  // Stems without their first letter match either case, and far faster than a case-blind selector.
  const CUE_ELEMENTS =
    'time, [datetime], [class*="vatar"], [class*="uthor"], [class*="user"], [class*="User"], [class*="nick"], ' +
    '[class*="omment"], [class*="eply"], a[href*="user"], a[href*="/u/"], a[href*="member"], a[href*="profile"]';
  /** Every time and reply label has one of these, and most other text is spared the full patterns. */
  const MAYBE_CUE =
    /\d[-/:.]\d|\d ?[a-z#年月楼樓]|[a-z#][ .,'’-]{0,3}\d|ago\b|reply|quote|report|just now|day|[回前天刚剛]|引[用言]/i;
  const NEVER_COMMENTS = "head, nav, pre, code, script, style, select, svg, cite.citation, .references";

  /**
   * Reports each sign of a comment in a subtree, with a key that it shares with the same sign in other comments.
   * @param {Node} scope
   * @param {(key: string, cue: Element) => void} onCue
   * @returns {Job}
   */
  return function* findCues(scope, onCue) {
    /**
     * @param {Element | null} cue
     * @param {string} kind
     */
    function report(cue, kind) {
      const parent = cue && composedParent(cue);
      if (parent && !cue.closest(NEVER_COMMENTS)) onCue(`${kind} ${signatureOf(cue)} ${parent.localName}`, cue);
    }

    let visited = 0;
    const walker = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
    for (let node = scope instanceof Text ? scope : walker.nextNode(); node; node = walker.nextNode()) {
      const { data } = /** @type {Text} */ (node);
      if (data.length < 300 && MAYBE_CUE.test(data)) {
        const text = data.trim().replace(/\s+/g, " ");
        const kind = cueInText(text, ["reply", "floor"]);
        if (kind === "time" || kind === "floor") report(node.parentElement, kind);
        else if (kind === "reply") report(node.parentElement, `reply ${text.replace(/ to .*|[^A-Za-z一-鿿]/g, "")}`);
      }
      if (++visited % 500 === 0) yield;
    }
    if (!(scope instanceof Element || scope instanceof Document || scope instanceof ShadowRoot)) return;
    if (scope instanceof Element && scope.matches(CUE_ELEMENTS)) report(scope, "named");
    for (const element of scope.querySelectorAll(CUE_ELEMENTS)) {
      report(element, "named");
      if (++visited % 100 === 0) yield;
    }
  };
})();
