/** What the reader does with marks: point, focus, reveal, correct, and step from one to the next. */
class ReadingControls {
  static #SHOW_DELAY_MS = 350;
  static #HIDE_DELAY_MS = 250;

  /** @type {DetailCard | undefined} */
  #lazyCard;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #hoverTimer;
  /** The card was asked for, so it stays when the pointer leaves. */
  #isPinned = false;
  #note = "";
  /** @type {TrackedComment | undefined} */
  #underMenu;
  /** Where next and previous last stopped. @type {HTMLElement | undefined} */
  cursor;
  #comments;
  #correct;

  /**
   * @param {MarkedComments} comments
   * @param {(text: string, toxic: boolean | null) => Promise<string>} correct Gives a note on where it was kept.
   */
  constructor(comments, correct) {
    this.#comments = comments;
    this.#correct = correct;
    this.listenIn(document);
  }

  get #card() {
    return (this.#lazyCard ??= new DetailCard());
  }

  /**
   * Events that leave a closed shadow root no longer say where they began, so each root has its own listeners.
   * @param {Document | ShadowRoot} root
   */
  listenIn(root) {
    for (const type of ["pointerover", "pointerout", "pointerdown", "focusin", "click", "keydown", "contextmenu"]) {
      root.addEventListener(type, this, true);
    }
  }

  /** @param {Event} event */
  handleEvent(event) {
    if (!event.isTrusted) return;
    if (event instanceof KeyboardEvent && event.key === "Escape") return this.#dismiss(event);
    if (this.#lazyCard?.owns(event.target)) return clearTimeout(this.#hoverTimer);
    const comment = this.#comments.around(event.target);
    switch (event.type) {
      case "pointerover":
        return this.#hover(comment, /** @type {PointerEvent} */ (event).altKey);
      case "pointerout":
        return this.#hover(undefined, false);
      case "pointerdown":
        return this.#hide();
      case "contextmenu":
        return void (this.#underMenu = comment);
      case "focusin":
        return this.#focused(comment);
      default:
        return comment && this.#activate(comment, event);
    }
  }

  /** Keeps an open card true to its comment. @param {Element} element */
  refresh(element) {
    if (this.#lazyCard?.anchor !== element) return;
    const comment = this.#comments.around(element);
    if (comment?.found.element === element) this.#render(comment);
    else this.#hide();
  }

  /**
   * @param {1 | -1} direction
   * @returns {boolean} False past the last one.
   */
  step(direction) {
    const placed = this.#comments
      .inState("toxic")
      .map((comment) => comment.found.element)
      .filter((element) => element.checkVisibility())
      .concat(this.cursor?.isConnected ? [this.cursor] : []);
    const boxes = new Map(placed.map((element) => [element, element.getBoundingClientRect()]));
    const order = [...boxes]
      .sort(([, a], [, b]) => direction * (a.top - b.top || a.left - b.left))
      .map(([element]) => element);
    this.cursor = order[order.findIndex((element) => element === this.cursor) + 1];
    const comment = this.#comments.around(this.cursor ?? null);
    if (!comment) return false;
    comment.found.element.scrollIntoView({ block: "center", behavior: "instant" });
    comment.found.element.focus({ preventScroll: true });
    // While the popup is open the page gets no focus event.
    this.#show(comment, true);
    return true;
  }

  /** Shows the details of the comment on which the context menu was opened, clean ones too. */
  checkComment() {
    if (this.#underMenu) this.#show(this.#underMenu, true);
    else this.#pin({ note: localized("noCommentHere") });
    this.#card.focus();
  }

  /** @param {Promise<Verdict>} coming */
  async showSelection(coming) {
    const anchor = this.#pin({ verdict: { state: "pending" } });
    const verdict = await coming;
    if (this.#card.anchor !== anchor) return;
    this.#card.show(anchor, { verdict, actions: [{ label: localized("close"), run: () => this.#hide() }] });
    this.#card.focus();
  }

  /** Shows a card at the selection. @param {CardContent} content */
  #pin(content) {
    const selection = getSelection();
    // In an input, the document's selection is empty.
    const anchor =
      selection?.isCollapsed === false ? selection.getRangeAt(0) : (document.activeElement ?? document.documentElement);
    clearTimeout(this.#hoverTimer);
    this.#isPinned = true;
    this.#card.show(anchor, content);
    return anchor;
  }

  /**
   * @param {TrackedComment | undefined} comment
   * @param {boolean} evenIfClean
   */
  #hover(comment, evenIfClean) {
    clearTimeout(this.#hoverTimer);
    const anchor = this.#lazyCard?.anchor;
    if (this.#isPinned || (comment && comment.found.element === anchor)) return;
    if (comment && (evenIfClean || comment.verdict.state !== "clean" || isKeyboardStop(comment.verdict))) {
      this.#hoverTimer = setTimeout(() => this.#show(comment, false), ReadingControls.#SHOW_DELAY_MS);
    } else if (anchor) {
      this.#hoverTimer = setTimeout(() => this.#hide(), ReadingControls.#HIDE_DELAY_MS);
    }
  }

  /** @param {TrackedComment | undefined} comment */
  #focused(comment) {
    // A click focuses too, but then the reader is selecting text or revealing it.
    if (comment && isKeyboardStop(comment.verdict) && comment.found.element.matches(":focus-visible"))
      this.#show(comment, true);
    else this.#hide();
  }

  /**
   * @param {TrackedComment} comment
   * @param {Event} event A click or a key.
   */
  #activate(comment, event) {
    const key = event instanceof KeyboardEvent ? event.key : null;
    if (this.#comments.isVeiled(comment) && (key === null || key === "Enter" || key === " ")) {
      this.#comments.reveal(comment, true);
    } else if (key === "Enter" && isKeyboardStop(comment.verdict) && comment.found.element.matches(":focus")) {
      this.#show(comment, true);
      this.#card.focus();
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {KeyboardEvent} event */
  #dismiss(event) {
    const anchor = this.#lazyCard?.anchor;
    if (!anchor) return;
    if (this.#card.hasFocus) {
      event.preventDefault();
      event.stopPropagation();
      if (anchor instanceof HTMLElement) anchor.focus({ preventScroll: true });
    }
    this.#hide();
  }

  /**
   * @param {TrackedComment} comment
   * @param {boolean} isPinned
   */
  #show({ found: { element } }, isPinned) {
    clearTimeout(this.#hoverTimer);
    // The element may have gone, or been given another text, since the pointer came.
    const comment = this.#comments.around(element);
    if (!comment) return;
    this.#isPinned = isPinned;
    this.#note = "";
    this.#render(comment);
  }

  /** @param {TrackedComment} comment */
  #render(comment) {
    const { verdict, found } = comment;
    /** @param {boolean | null} toxic */
    const correct = async (toxic) => {
      this.#note = await this.#correct(found.text, toxic);
      this.refresh(found.element);
    };
    const actions = [];
    if (this.#comments.canBeVeiled(comment)) {
      actions.push({
        label: localized(comment.revealed ? "hide" : "show"),
        run: () => this.#comments.reveal(comment, !comment.revealed),
      });
    }
    if (verdict.reason === "corrected") {
      actions.push({ label: localized("undo"), run: () => correct(null) });
    } else if (verdict.state === "toxic" || verdict.state === "clean") {
      actions.push({ label: localized("thisIsWrong"), run: () => correct(verdict.state === "clean") });
    }
    this.#card.show(found.element, { verdict, actions, note: this.#note });
  }

  #hide() {
    clearTimeout(this.#hoverTimer);
    this.#isPinned = false;
    this.#lazyCard?.hide();
  }
}
