/** Sends comments for scoring, those on screen first, and keeps trying while the server is away. */
class ScoreQueue {
  // Small batches, so that a comment that scrolls into view waits behind little.
  static #BATCH_TEXTS = 32;
  static #BATCH_CHARS = 3000;
  static #BATCHES_IN_FLIGHT = 2;
  static #FIRST_RETRY_MS = 250;
  static #SLOWEST_RETRY_MS = 2000;
  static #HIDDEN_RETRY_MS = 10_000;
  static #CACHE_TEXTS = 2000;
  static #CACHE_LONGEST_TEXT = 2000;

  /** The text that each element is waiting to hear about, sent or not. @type {Map<Element, string>} */
  #wanted = new Map();
  /** @type {Set<Element>} */
  #unsent = new Set();
  /** @type {Set<Element>} */
  #onScreen = new Set();
  /** Virtual lists show the same texts again and again. @type {Map<string, Outcome>} */
  #cache = new Map();
  /** @type {Problem | null} */
  #problem = null;
  #inFlight = 0;
  #retryDelay = ScoreQueue.#FIRST_RETRY_MS;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retryTimer;
  #viewport = new IntersectionObserver((entries) => this.#sighted(entries), { rootMargin: "25%" });
  #onOutcome;

  /** @param {(element: Element, outcome: Outcome) => void} onOutcome */
  constructor(onOutcome) {
    this.#onOutcome = onOutcome;
  }

  /**
   * @param {string[]} texts
   * @returns {Promise<Outcome[]>}
   */
  static async score(texts) {
    /** @type {ScoreReply | null} */
    let reply = null;
    try {
      reply = await askBackground("score", { texts });
    } catch {
      // The background script was put to sleep under this request. The next one wakes it.
    }
    const answer = reply ?? { problem: "offline" };
    return texts.map((_, index) =>
      "problem" in answer ? answer : { result: answer.results[index], threshold: answer.threshold },
    );
  }

  /**
   * Replaces whatever the element was waiting for.
   * @param {Element} element
   * @param {string} text
   * @returns {Outcome | undefined} What is known already.
   */
  request(element, text) {
    const cached = this.#cache.get(text);
    if (cached) {
      this.cancel(element);
      return cached;
    }
    this.#wanted.set(element, text);
    this.#viewport.observe(element);
    if (this.#unsent.size === 0) queueMicrotask(() => this.#pump());
    this.#unsent.add(element);
    return this.#problem ? { problem: this.#problem } : undefined;
  }

  /** @param {Element} element */
  cancel(element) {
    if (this.#wanted.delete(element)) this.#viewport.unobserve(element);
    this.#unsent.delete(element);
    this.#onScreen.delete(element);
  }

  retryNow() {
    clearTimeout(this.#retryTimer);
    this.#retryTimer = undefined;
    this.#pump();
  }

  /** @param {IntersectionObserverEntry[]} entries */
  #sighted(entries) {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && this.#wanted.has(target)) this.#onScreen.add(target);
      else this.#onScreen.delete(target);
    }
  }

  #pump() {
    const most = this.#problem ? 1 : ScoreQueue.#BATCHES_IN_FLIGHT;
    while (this.#retryTimer === undefined && this.#inFlight < most && this.#unsent.size > 0)
      void this.#send(this.#takeBatch());
  }

  #takeBatch() {
    const urgent = [...this.#onScreen].filter((element) => this.#unsent.has(element));
    /** @type {Map<Element, string>} */
    const batch = new Map();
    let characters = 0;
    for (const element of urgent.length > 0 ? urgent : this.#unsent) {
      const text = this.#wanted.get(element) ?? "";
      characters += text.length;
      if (batch.size > 0 && (batch.size === ScoreQueue.#BATCH_TEXTS || characters > ScoreQueue.#BATCH_CHARS)) break;
      batch.set(element, text);
      this.#unsent.delete(element);
    }
    return batch;
  }

  /** @param {Map<Element, string>} batch */
  async #send(batch) {
    this.#inFlight++;
    const outcomes = await ScoreQueue.score([...batch.values()]);
    this.#inFlight--;
    const problem = "problem" in outcomes[0] ? outcomes[0].problem : null;
    [...batch].forEach(([element, text], index) => {
      if (!problem) this.#remember(text, outcomes[index]);
      // The element may show another text by now.
      if (this.#wanted.get(element) !== text) return;
      if (problem) {
        this.#unsent.add(element);
      } else {
        this.cancel(element);
        this.#onOutcome(element, outcomes[index]);
      }
    });
    if (problem) this.#backOff(problem);
    else this.#retryDelay = ScoreQueue.#FIRST_RETRY_MS;
    this.#problem = problem;
    this.#pump();
  }

  /** @param {Problem} problem */
  #backOff(problem) {
    if (problem !== this.#problem) for (const element of this.#wanted.keys()) this.#onOutcome(element, { problem });
    this.#retryTimer ??= setTimeout(
      () => this.retryNow(),
      document.hidden ? ScoreQueue.#HIDDEN_RETRY_MS : this.#retryDelay,
    );
    this.#retryDelay = Math.min(this.#retryDelay * 2, ScoreQueue.#SLOWEST_RETRY_MS);
  }

  /**
   * @param {string} text
   * @param {Outcome} outcome
   */
  #remember(text, outcome) {
    if (text.length > ScoreQueue.#CACHE_LONGEST_TEXT) return;
    this.#cache.set(text, outcome);
    if (this.#cache.size > ScoreQueue.#CACHE_TEXTS) this.#cache.delete(this.#cache.keys().next().value ?? "");
  }
}
