/* global KnownLayouts, findCues, findRepeats, templateOf, bodySlotOf, weighEvidence, isInCommentSection */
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
  static #MOST_LEVELS_IN_LONE_ITEM = 9;

  /** @type {Map<string, Element[]>} */
  #cues = new Map();
  /** Kinds of cue that have had news since they were last judged. @type {Set<string>} */
  #unjudged = new Set();
  /** Items that were turned down, and may yet be filled in. @type {WeakMap<Element, string>} */
  #rejected = new WeakMap();
  #known = new KnownLayouts();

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
   * @returns {Job<{matcher: Matcher, bodies: Element[]} | null>}
   */
  *learn() {
    /** @type {Candidate[]} */
    const candidates = [];
    /** Many cues lead to the same list. @type {Map<Element, Set<number>>} */
    const judged = new Map();
    const keys = [...this.#unjudged];
    this.#unjudged.clear();
    for (const key of keys) {
      const cues = this.#cues.get(key)?.filter((cue) => cue.isConnected) ?? [];
      for (const chains of findRepeats(cues, (element) => this.#known.isCeiling(element))) {
        for (const items of this.#itemsToTry(key, chains)) {
          const counts = judged.get(items[0]) ?? new Set();
          if (counts.has(items.length)) continue;
          judged.set(items[0], counts.add(items.length));
          const candidate = yield* this.#judge(items);
          if (candidate) {
            candidates.push(candidate);
            break;
          }
          for (const item of items) this.#rejected.set(item, key);
        }
      }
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
    const open = chains.filter(([cue]) => !this.#known.isCeiling(cue) && !this.#known.isInBody(cue));
    if (open.length > 1) return [open.map((chain) => chain[chain.length - 1])];
    // Nothing shows where a lone comment ends, so its ancestors are tried in turn.
    if (open.length === 0 || !(key.startsWith("time") || open[0][0].localName === "time")) return [];
    const ancestors = open[0].slice(1, GenericFinder.#MOST_LEVELS_IN_LONE_ITEM);
    return isInCommentSection(open[0][0]) ? ancestors.map((element) => [element]) : [];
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
    const body = root && bodySlotOf(root);
    if (!body || !this.#known.leavesRoomFor(body.slot)) return null;
    const { score } = weighEvidence(root, body, runs.length);
    return score >= 0 ? { root, body: body.slot, itemCount: runs.length, score } : null;
  }
}
