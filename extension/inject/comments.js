/**
 * @typedef {object} TrackedComment
 * @property {FoundComment} found
 * @property {string} [sent] The text as the model gets it.
 * @property {Outcome} [outcome]
 * @property {Verdict} verdict
 * @property {boolean} revealed
 */

/** Takes each comment of this frame from found to marked. */
class MarkedComments {
  /** Not at once, or a page that erases marks as they appear would keep both of us busy. */
  static #RESTORE_DELAY_MS = 100;

  /** @type {Map<Element, TrackedComment>} */
  #comments = new Map();
  /** Comments to judge again. There can be thousands at once, so this is done in slices. @type {Set<Element>} */
  #stale = new Set();
  #worker = new SlicedWorker(() => this.#refreshStale());
  #queue = new ScoreQueue((element, outcome) => this.#receive(element, outcome));
  #erasures = new MutationObserver((records) => this.#restoreErased(records));
  #painter;
  #judge;
  #mode;
  #onChange;

  /**
   * @param {Judge} judge
   * @param {Mode} mode
   * @param {{onNewRoot: (root: Document | ShadowRoot) => void, onChange: (element: Element) => void}} listeners
   */
  constructor(judge, mode, { onNewRoot, onChange }) {
    this.#judge = judge;
    this.#mode = mode;
    this.#painter = new MarkPainter((root) => {
      this.#erasures.observe(root, { subtree: true, attributeFilter: ["data-toxlens"] });
      onNewRoot(root);
    });
    this.#onChange = onChange;
    document.addEventListener("visibilitychange", () => document.hidden || this.#queue.retryNow());
  }

  /**
   * @param {Judge} judge
   * @param {Mode} mode
   */
  configure(judge, mode) {
    for (const [element, comment] of this.#comments) {
      comment.revealed &&= mode === this.#mode;
      this.#stale.add(element);
    }
    this.#judge = judge;
    this.#mode = mode;
    this.#worker.wake();
  }

  /** @param {FoundComment} found */
  add(found) {
    const known = this.#comments.get(found.element);
    // A verdict belongs to the text: an element that now shows another starts afresh.
    /** @type {TrackedComment} */
    const comment =
      known?.found.text === found.text
        ? { ...known, found }
        : { found, verdict: { state: "pending" }, revealed: false };
    this.#comments.set(found.element, comment);
    this.#refresh(comment);
  }

  /** @param {Element} element */
  remove(element) {
    this.#comments.delete(element);
    this.#queue.cancel(element);
    this.#painter.clear(element);
    this.#onChange(element);
  }

  clear() {
    for (const element of this.#comments.keys()) this.remove(element);
  }

  /**
   * The innermost comment that holds this node.
   * @param {EventTarget | null} target
   */
  around(target) {
    for (let node = target instanceof Node ? target : null; node; node = composedParent(node)) {
      const comment = this.#comments.get(/** @type {Element} */ (node));
      if (comment) return comment;
    }
    return undefined;
  }

  /** @param {MarkState} state */
  inState(state) {
    return [...this.#comments.values()].filter((comment) => comment.verdict.state === state);
  }

  /** @param {TrackedComment} comment */
  canBeVeiled(comment) {
    return comment.verdict.state === "toxic" && this.#mode !== "highlight";
  }

  /** @param {TrackedComment} comment */
  isVeiled(comment) {
    return this.canBeVeiled(comment) && !comment.revealed;
  }

  /**
   * @param {TrackedComment} comment
   * @param {boolean} revealed
   */
  reveal(comment, revealed) {
    comment.revealed = revealed;
    this.#refresh(comment);
  }

  /**
   * @param {Element} element
   * @param {Outcome} outcome
   */
  #receive(element, outcome) {
    const comment = this.#comments.get(element);
    if (!comment) return;
    comment.outcome = outcome;
    this.#stale.add(element);
    this.#worker.wake();
  }

  /**
   * Sites that patch their pages from fresh HTML remove the attributes that they do not know.
   * @param {MutationRecord[]} records
   */
  #restoreErased(records) {
    const erased = records
      .map((record) => /** @type {Element} */ (record.target))
      .filter((element) => this.#comments.has(element) && !element.hasAttribute("data-toxlens"));
    for (const element of erased) this.#stale.add(element);
    if (erased.length > 0) setTimeout(() => this.#worker.wake(), MarkedComments.#RESTORE_DELAY_MS);
  }

  /** @returns {Job} */
  *#refreshStale() {
    for (const element of this.#stale) {
      this.#stale.delete(element);
      const comment = this.#comments.get(element);
      if (comment) this.#refresh(comment);
      yield;
    }
  }

  /** @param {TrackedComment} comment */
  #refresh(comment) {
    const { element, text } = comment.found;
    const toScore = this.#judge.textToScore(text);
    if (toScore !== comment.sent) {
      comment.sent = toScore;
      comment.outcome = this.#queue.request(element, toScore);
    }
    comment.verdict = this.#judge.verdict(text, comment.outcome);
    this.#painter.paint(comment.found, comment.verdict, comment.revealed ? "highlight" : this.#mode);
    this.#onChange(element);
  }
}
