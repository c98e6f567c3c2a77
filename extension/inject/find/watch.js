/* global PageChanges, SlicedWorker, AFTER_LAYOUT, selectorMatcher, ruleMatchers, readComment, composedParent, isOffLimits */
/* exported watchComments */

/**
 * @typedef {object} WatchOptions
 * @property {string[]} taughtSelectors What `pickComment` returned on this site.
 * @property {boolean} [useRules] False leaves the generic finder to work alone.
 * @property {(comment: FoundComment) => void} onComment A body was found, or its text or text nodes have changed.
 * @property {(element: HTMLElement) => void} onGone A reported body was removed or is no longer a comment.
 */

/**
 * Reports the comment bodies of this frame as they appear, change and go.
 * @param {WatchOptions} options
 * @returns {{stop(): void}}
 */
function watchComments({ taughtSelectors, useRules = true, onComment, onGone }) {
  const matchers = [...taughtSelectors.map((path) => selectorMatcher(path)), ...(useRules ? ruleMatchers(location.hostname) : [])];
  /** @type {Map<HTMLElement, {matcher: Matcher, text?: string}>} */
  const bodies = new Map();
  /** @type {Set<HTMLElement>} */
  const unread = new Set();
  const worker = new SlicedWorker(catchUp);
  const changes = new PageChanges(() => worker.wake());

  /** @param {HTMLElement} element */
  function drop(element) {
    const wasReported = bodies.get(element)?.text !== undefined;
    bodies.delete(element);
    if (wasReported) onGone(element);
  }

  /** @returns {Job} */
  function* catchUp() {
    if (changes.anyRemoved) {
      changes.anyRemoved = false;
      for (const element of bodies.keys()) if (!element.isConnected) drop(element);
    }
    for (const changed of [changes.edited, changes.restyled]) {
      for (const node of changed) {
        changed.delete(node);
        for (let at = /** @type {Node | null} */ (node); at; at = composedParent(at)) {
          if (at instanceof HTMLElement && bodies.has(at)) unread.add(at);
        }
      }
    }
    for (const scope of changes.added) {
      changes.added.delete(scope);
      if (!scope.isConnected) continue;
      for (const matcher of matchers) {
        for (const element of matcher.find(scope)) {
          if (!(element instanceof HTMLElement) || bodies.has(element)) continue;
          bodies.set(element, { matcher });
          unread.add(element);
        }
      }
      yield* changes.enterShadowRoots(scope);
      yield;
    }
    const queue = [...unread];
    unread.clear();
    if (queue.length > 30) {
      yield AFTER_LAYOUT;
      const distance = new Map(queue.map((element) => [element, Math.abs(element.getBoundingClientRect().top - innerHeight / 2)]));
      queue.sort((a, b) => (distance.get(a) ?? 0) - (distance.get(b) ?? 0));
    }
    for (const element of queue) {
      const body = bodies.get(element);
      if (!body) continue;
      if (!element.isConnected || !body.matcher.holds(element) || isOffLimits(element)) {
        drop(element);
        continue;
      }
      const { omit } = body.matcher;
      const { comment } = readComment(element, (part) => bodies.has(/** @type {HTMLElement} */ (part)) || (!!omit && part.matches(omit)));
      if (comment.text !== body.text) {
        body.text = comment.text;
        onComment(comment);
      }
      yield;
    }
  }

  worker.wake();
  return {
    stop() {
      worker.stop();
      changes.stop();
    },
  };
}
