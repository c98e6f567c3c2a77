/* global KnownLayouts, findCues, findRepeats, templateOf, bodySlotOf, weighEvidence, isInCommentSection, mayBeComments */
/* global composedParent, isOffLimits */
/* exported GenericFinder */

/**
 * A list that looks like comments.
 * @typedef {{root: Slot, body: Slot, itemCount: number, score: number}} Candidate
 */

/** Learns from a page's structure where its comments are, and hands over a matcher for each layout. */
class GenericFinder {
  /** A layout shows in a sample, so the cues kept of one kind are the first and the latest few. */
  static #SAMPLE = 60;
  static #MOST_KINDS = 500;
  static #MOST_SIBLINGS_IN_ITEM = 4;
  static #MOST_LEVELS_IN_LONE_ITEM = 10;
  static #MOST_ELEMENTS_IN_LONE_ITEM = 400;

  /** @type {Map<string, Element[]>} */
  #cues = new Map();
  /** Kinds of cue that have had news since they were last judged. @type {Set<string>} */
  #unjudged = new Set();
  /** Items that were turned down, and may yet be filled in. @type {WeakMap<Element, string>} */
  #rejected = new WeakMap();
  #known = new KnownLayouts();
  #rows;

  /** @param {string} [rows] Selects elements that a rule knows to be whole comments. */
  constructor(rows) {
    this.#rows = rows;
  }

  get hasNews() {
    return this.#unjudged.size > 0;
  }

  /**
   * Takes note of a new subtree or text.
   * @param {Node} scope
   * @returns {Job}
   */
  *notice(scope) {
    if (this.#known.isInBody(scope)) return;
    for (let at = composedParent(scope); at; at = composedParent(at)) {
      const key = this.#rejected.get(at);
      if (key) this.#unjudged.add(key);
    }
    yield* findCues(scope, (key, cue) => {
      const cues = this.#cues.get(key) ?? [];
      if (cues.includes(cue)) return;
      if (cues.push(cue) > GenericFinder.#SAMPLE) cues.splice(GenericFinder.#SAMPLE / 2, 1);
      this.#cues.set(key, cues);
      this.#unjudged.add(key);
    });
  }

  /** Lets go of what the page has removed. */
  prune() {
    for (const [key, cues] of this.#cues) {
      const connected = cues.filter((cue) => cue.isConnected);
      if (connected.length > 0 && this.#cues.size <= GenericFinder.#MOST_KINDS) this.#cues.set(key, connected);
      else this.#cues.delete(key);
    }
  }

  /**
   * Judges the lists that have had news, until one of them is taken for comments.
   * @returns {Job<{matcher: Matcher, trees: Scope[]} | null>}
   */
  *learn() {
    /** @type {Candidate[]} */
    const candidates = [];
    /** Many cues lead to the same list. @type {Map<Element, Set<number>>} */
    const judged = new Map();
    const sizeOf = (/** @type {string} */ key) => this.#cues.get(key)?.length ?? 0;
    const keys = [...this.#unjudged].sort((a, b) => sizeOf(b) - sizeOf(a));
    this.#unjudged.clear();
    for (const key of keys) {
      const cues = this.#cues.get(key)?.filter((cue) => cue.isConnected) ?? [];
      if (cues.length === 1 && !GenericFinder.#mayStandAlone(key, cues[0])) continue;
      if (cues.every((cue) => this.#known.explains(cue))) continue;
      for (const chains of findRepeats(cues, (element) => this.#known.isCeiling(element))) {
        /** @type {Candidate | null} */
        let best = null;
        for (const items of this.#itemsToTry(key, chains)) {
          const counts = judged.get(items[0]) ?? new Set();
          if (counts.has(items.length)) continue;
          const isWorthJudging = this.#rows || key.startsWith("reply") || mayBeComments(items);
          if (isWorthJudging) judged.set(items[0], counts.add(items.length));
          const candidate = isWorthJudging ? yield* this.#judge(items) : null;
          if (!candidate) for (const item of items) this.#rejected.set(item, key);
          else if (!best || candidate.score > best.score) best = candidate;
        }
        if (best) candidates.push(best);
      }
      // A plain case need not wait for the rest of the page to be judged.
      if (candidates.some(({ itemCount, score }) => itemCount >= 8 && score >= 1)) break;
      yield;
    }
    candidates.sort((a, b) => b.itemCount - a.itemCount || b.score - a.score);
    for (const candidate of candidates) {
      const lesson = this.#known.adopt(candidate);
      if (!lesson) continue;
      // With these comments set aside, the other lists may turn out to be their replies or their parents.
      for (const key of keys) this.#unjudged.add(key);
      return lesson;
    }
    return null;
  }

  /**
   * @param {string} key
   * @param {Element[][]} chains
   * @returns {Element[][]}
   */
  #itemsToTry(key, chains) {
    const open = chains.filter(([cue]) => !this.#known.explains(cue));
    const rows = open
      .flatMap(([cue]) => (this.#rows && cue.closest(this.#rows)) || [])
      .filter((row) => !this.#known.isCeiling(row));
    if (rows.length > 0) return [[...new Set(rows)]];
    if (open.length > 1) return [open.map((chain) => chain[chain.length - 1])];
    // Nothing shows where a lone comment ends, so its ancestors are tried in turn.
    if (open.length === 0) return [];
    const [cue, ...ancestors] = open[0].slice(0, GenericFinder.#MOST_LEVELS_IN_LONE_ITEM);
    if (!GenericFinder.#mayStandAlone(key, cue)) return [];
    return ancestors
      .filter((element) => element.getElementsByTagName("*").length <= GenericFinder.#MOST_ELEMENTS_IN_LONE_ITEM)
      .map((element) => [element]);
  }

  /**
   * @param {string} key
   * @param {Element} cue
   */
  static #mayStandAlone(key, cue) {
    return key.startsWith("reply") || ((key.startsWith("time") || cue.localName === "time") && isInCommentSection(cue));
  }

  /**
   * @param {Element[]} items
   * @returns {Job<Candidate | null>}
   */
  *#judge(items) {
    if (isOffLimits(items[0])) return null;
    const members = new Set(items);
    /** @param {Element} element */
    const isForeign = (element) => members.has(element) || this.#known.isCeiling(element);
    const alone = yield* this.#judgeRuns(
      items.map((item) => [item]),
      isForeign,
    );
    if (alone || items.length === 1) return alone;
    // Some layouts put a comment's heading and its body side by side, with nothing around the two.
    const runs = items.map((item) => {
      const run = [item];
      for (let next = item.nextElementSibling; next && !isForeign(next); next = next.nextElementSibling) {
        if (run.push(next) === GenericFinder.#MOST_SIBLINGS_IN_ITEM) break;
      }
      return run;
    });
    const isFlat = runs.every((run) => run.length > 1 && run[0].parentNode === items[0].parentNode);
    return isFlat ? yield* this.#judgeRuns(runs, isForeign) : null;
  }

  /**
   * @param {Element[][]} runs
   * @param {(element: Element) => boolean} isForeign
   * @returns {Job<Candidate | null>}
   */
  *#judgeRuns(runs, isForeign) {
    const root = yield* templateOf(runs, isForeign);
    yield;
    const body = root && bodySlotOf(root);
    yield;
    if (!body || !this.#known.leavesRoomFor(body.slot)) return null;
    const isRow = this.#rows && runs[0][0].matches(this.#rows);
    const score = isRow ? 0 : weighEvidence(root, body, runs.length, this.#known.bodyAbove(runs[0][0]) !== undefined);
    return score >= 0 ? { root, body: body.slot, itemCount: runs.length, score } : null;
  }
}
