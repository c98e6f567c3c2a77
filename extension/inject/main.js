/** Runs toxlens in one frame, for as long as the settings allow it there. */
class FrameSession {
  static #REPORT_INTERVAL_MS = 250;
  static #ADDRESS_POLL_MS = 1000;
  static #SMALLEST_PICKABLE_FRAME_PX = 100;
  /** A page that is stuck loading may already show its comments. */
  static #LONGEST_WAIT_FOR_PARSER_MS = 1000;

  /** A blank or srcdoc frame has its parent's origin. */
  #site = siteOf(location.protocol === "file:" ? location.href : self.origin);
  #settings = DEFAULT_SETTINGS;
  /** @type {Map<string, boolean>} */
  #corrections = new Map();
  /** Corrections that were not stored, as in a private window. @type {Map<string, boolean | null>} */
  #unkept = new Map();
  #judge = new Judge(DEFAULT_SETTINGS, this.#site, this.#corrections);
  #tabUrl = "";
  #checkedUrl = "";
  /** @type {{taught: string, stop(): void} | null} */
  #watcher = null;
  /** Made at the first comment: most pages never need them. @type {{comments: MarkedComments, controls: ReadingControls} | undefined} */
  #lazyView;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #reportTimer;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #addressTimer;
  /** @type {AbortController | undefined} */
  #picking;

  async start() {
    const tabUrl = window === top ? "" : askBackground("tabUrl").catch(() => "");
    answerMessages({
      summary: () => this.#summary(),
      step: ({ direction }) => this.#view.controls.step(direction),
      checkComment: () => (this.#view.controls.checkComment(), true),
      scoreSelection: ({ text }) => (void this.#view.controls.showSelection(this.#scoreSelection(text)), true),
      pick: () => void this.#pick(),
      stopPicking: () => this.#picking?.abort(),
    });
    await this.#load();
    this.#tabUrl = (await tabUrl) ?? "";
    if (document.readyState === "loading") {
      await new Promise((resolve) => {
        document.addEventListener("readystatechange", resolve, { once: true });
        setTimeout(resolve, FrameSession.#LONGEST_WAIT_FOR_PARSER_MS);
      });
    }
    chrome.storage.local.onChanged.addListener((changes) => {
      if ("settings" in changes || CORRECTIONS_PREFIX + this.#site in changes) void this.#reload();
    });
    // A page in the back-forward cache hears of no changes.
    addEventListener("pageshow", (event) => event.persisted && void this.#reload());
    this.#apply();
  }

  get #view() {
    if (!this.#lazyView) {
      const comments = new MarkedComments(this.#judge, this.#settings.mode, {
        onNewRoot: (root) => controls.listenIn(root),
        onChange: (element) => {
          controls.refresh(element);
          this.#reportSoon();
        },
      });
      /** @type {ReadingControls} */
      const controls = new ReadingControls(comments, (text, toxic) => this.#correct(text, toxic));
      addEventListener("pagehide", () => this.#report());
      this.#lazyView = { comments, controls };
    }
    return this.#lazyView;
  }

  async #load() {
    const [settings, corrections] = await Promise.all([loadSettings(), loadCorrections(this.#site)]);
    this.#settings = settings;
    this.#corrections = new Map(corrections.map(({ text, toxic }) => [text, toxic]));
  }

  async #reload() {
    await this.#load();
    this.#apply();
  }

  get #address() {
    return siteOf(location.href) ? location.href : self.origin;
  }

  #isOn() {
    // A frame that could not learn whose page it is in may be part of someone's mail.
    const isPageOn = window === top || (this.#tabUrl !== "" && isSwitchedOn(this.#settings, this.#tabUrl));
    return isPageOn && isSwitchedOn(this.#settings, this.#address);
  }

  #apply() {
    for (const [text, toxic] of this.#unkept) {
      if (toxic === null) this.#corrections.delete(text);
      else this.#corrections.set(text, toxic);
    }
    this.#judge = new Judge(this.#settings, this.#site, this.#corrections);
    this.#lazyView?.comments.configure(this.#judge, this.#settings.mode);
    this.#startOrStop();
  }

  #startOrStop() {
    this.#checkedUrl = location.href;
    const isOn = this.#isOn();
    const { taught } = this.#settings;
    const taughtSelectors = Object.hasOwn(taught, this.#site) ? taught[this.#site] : [];
    if (!isOn || this.#watcher?.taught !== String(taughtSelectors)) this.#stop();
    if (isOn && !this.#watcher) {
      const watcher = watchComments({
        taughtSelectors,
        onComment: (comment) => this.#found(comment),
        onGone: (element) => this.#lazyView?.comments.remove(element),
      });
      this.#watcher = { taught: String(taughtSelectors), stop: () => watcher.stop() };
    }
    // No event says that a single-page site has left its private messages.
    clearTimeout(this.#addressTimer);
    if (!isOn && PRIVATE_SITES.paths.some((path) => `.${this.#site}`.endsWith(`.${path.split("/")[0]}`))) {
      this.#addressTimer = setTimeout(() => this.#startOrStop(), FrameSession.#ADDRESS_POLL_MS);
    }
  }

  #stop() {
    this.#watcher?.stop();
    this.#watcher = null;
    this.#lazyView?.comments.clear();
  }

  /** @param {FoundComment} comment */
  #found(comment) {
    if (location.href !== this.#checkedUrl) this.#startOrStop();
    if (this.#watcher) this.#view.comments.add(comment);
  }

  /** @returns {FrameSummary} */
  #summary() {
    const count = (/** @type {MarkState} */ state) => this.#lazyView?.comments.inState(state).length ?? 0;
    return {
      url: this.#address,
      site: this.#site,
      on: this.#isOn(),
      counts: { toxic: count("toxic"), clean: count("clean"), pending: count("pending"), unscored: count("unscored") },
      hasCursor: this.#lazyView?.controls.cursor !== undefined,
    };
  }

  #reportSoon() {
    if (this.#reportTimer !== undefined) return;
    this.#reportTimer = setTimeout(() => {
      this.#report();
      this.#reportTimer = undefined;
    }, FrameSession.#REPORT_INTERVAL_MS);
  }

  #report() {
    // Chromium leaves content scripts running when their extension is updated or removed.
    if (chrome.runtime?.id) askBackground("changed").catch(() => {});
    else this.#stop();
  }

  /**
   * @param {string} text
   * @param {boolean | null} toxic
   */
  async #correct(text, toxic) {
    const reply = await askBackground("correct", { text, toxic }).catch(() => null);
    if (reply?.kept) this.#unkept.delete(text);
    else this.#unkept.set(text, toxic);
    await this.#reload();
    if (toxic === null) return "";
    return localized(!reply ? "correctionFailed" : reply.kept ? "correctionKept" : "correctionNotKept");
  }

  /** @param {string} text */
  async #scoreSelection(text) {
    const [outcome] = await ScoreQueue.score([this.#judge.textToScore(text)]);
    return this.#judge.verdict(text, outcome);
  }

  async #pick() {
    const isBanner = window !== top && Math.min(innerWidth, innerHeight) < FrameSession.#SMALLEST_PICKABLE_FRAME_PX;
    if (isBanner || !this.#isOn()) return;
    this.#picking?.abort();
    const { signal } = (this.#picking = new AbortController());
    const selector = await pickComment({ hint: localized("pickHint"), signal });
    if (!signal.aborted) await askBackground("taught", { selector });
  }
}

void new FrameSession().start();
