/* global PickerView, selectorFor, signatureOf, selectorMatcher, shadowRootOf, composedParent, composedChildren */
/* global treesIn, isOffLimits, commonStep, namesOf, VOCABULARY */
/* exported pickComment */

const pickComment = (() => {
  const TEXT_FORMATTING = "a, b, i, u, s, em, strong, font, mark, sub, sup, img, br, p, span:not([class], [id])";
  const MOST_LEVELS_TO_ITEM = 10;

  /** @param {Element} element */
  const hasOwnText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());

  /**
   * Widens a word or a paragraph to the text that it is part of.
   * @param {Element} element
   */
  function wholeText(element) {
    let whole = element;
    for (let parent = whole.parentElement; parent && parent !== document.body; parent = whole.parentElement) {
      const isAllProse = whole.matches("p")
        ? [...parent.children].every((child) => child.matches("p:not([class]), br, blockquote, pre, ul, ol"))
        : parent.childElementCount === 1;
      const isNamedBody =
        whole.matches("p") &&
        !parent.querySelector("time, img[class], a[class]") &&
        VOCABULARY.name.body.test(namesOf(parent));
      if (!whole.matches(TEXT_FORMATTING) || !(isAllProse || isNamedBody || hasOwnText(parent))) break;
      whole = parent;
    }
    return whole;
  }

  /**
   * @param {Element} parent
   * @param {string} signature
   */
  const childrenLike = (parent, signature) =>
    composedChildren(parent).filter((child) => signatureOf(child) === signature);

  /**
   * How far up a body has two named elements that no sibling shares. A selector that stops there also fits replies
   * at other depths.
   * @param {Element} body
   */
  function levelsToBeTold(body) {
    let named = 0;
    for (let at = body, level = 0; at.parentElement; at = at.parentElement, level++) {
      if ((at.localName.includes("-") || commonStep([at]).marks.length > 0) && ++named === 2) return level;
      if (childrenLike(at.parentElement, signatureOf(at)).length > 1) break;
    }
    return Infinity;
  }

  /**
   * A selector for the body and its counterparts, at the level where the page repeats itself most.
   * @param {Element} body
   */
  function generalise(body) {
    let best = { bodies: [body], itemLevel: 1 };
    /** The way down from `item` to the body. @type {{signature: string, index: number}[]} */
    const way = [];
    let item = body;
    for (let parent = composedParent(item); parent && way.length < MOST_LEVELS_TO_ITEM; parent = composedParent(item)) {
      const signature = signatureOf(item);
      const alike = childrenLike(parent, signature);
      // Whole comments may carry their author's name or their state as a class.
      const { localName, classList } = item;
      const isTwin = (/** @type {Element} */ other) =>
        other.localName === localName && [...classList].some((name) => other.classList.contains(name));
      const twins =
        way.length > 0
          ? composedChildren(parent).filter((other) => signatureOf(other) === signature || isTwin(other))
          : alike;
      let bodies = twins.filter((twin, index) => index < 50 || twin === item);
      for (const step of way)
        bodies = bodies.flatMap((element) => childrenLike(element, step.signature)[step.index] ?? []);
      if (bodies.length > 1 && bodies.length >= best.bodies.length) best = { bodies, itemLevel: way.length };
      way.unshift({ signature, index: alike.indexOf(item) });
      item = parent;
    }
    return selectorFor(best.bodies, Math.min(best.itemLevel, levelsToBeTold(body)));
  }

  /** @param {MouseEvent} event */
  function elementUnder({ clientX, clientY }) {
    let element = document.elementFromPoint(clientX, clientY);
    for (;;) {
      const inner = element && shadowRootOf(element)?.elementFromPoint(clientX, clientY);
      if (!inner || inner.getRootNode() === element?.getRootNode()) return element;
      element = inner;
    }
  }

  /**
   * The stops for the keyboard: every piece of visible text that is not a control, in reading order.
   * @param {Element} element
   * @returns {Element[]}
   */
  function textsIn(element) {
    if (element.matches("a, button, nav, [data-toxlens-picker]") || isOffLimits(element)) return [];
    if (hasOwnText(element) && element !== document.body) return element.checkVisibility() ? [wholeText(element)] : [];
    return composedChildren(element).flatMap(textsIn);
  }

  /**
   * Lets the user point at one comment, with the mouse or with Tab and the up and down arrows. The left and right
   * arrows widen and narrow the choice, a click or Enter takes it, and Escape cancels.
   * @param {{hint: string, signal?: AbortSignal}} options `signal` cancels, as when the user has picked in another frame.
   * @returns {Promise<string | null>} A selector for `taughtSelectors`, or null if cancelled.
   */
  return function pickComment({ hint, signal }) {
    if (signal?.aborted) return Promise.resolve(null);
    const trees = treesIn(document);
    const view = new PickerView(hint);
    const listening = new AbortController();
    /** The text pointed at, then each ancestor that the choice was widened to. @type {Element[]} */
    let choices = [];
    /** @type {{selector: string, matches: Element[]} | null} */
    let preview = null;

    const draw = () => view.show(choices.at(-1) ?? null, preview?.matches ?? []);

    /** @param {Element[]} newChoices */
    function choose(newChoices) {
      choices = newChoices;
      const target = choices.at(-1);
      preview = null;
      if (target) {
        const selector = generalise(target);
        preview = {
          selector,
          matches: trees.flatMap(selectorMatcher(selector).find).filter((match) => !isOffLimits(match)),
        };
      }
      draw();
    }

    /** @param {MouseEvent} event */
    function point(event) {
      const under = elementUnder(event);
      const isText = under && !under.matches("html, body") && under.textContent?.trim() && !isOffLimits(under);
      const target = isText ? wholeText(under) : undefined;
      if (target !== choices[0]) choose(target ? [target] : []);
    }

    /** @param {number} direction */
    function move(direction) {
      const stops = [...new Set(textsIn(document.body))];
      const current = stops.indexOf(choices[0]);
      const firstInView = Math.max(
        stops.findIndex((stop) => stop.getBoundingClientRect().top >= 0),
        0,
      );
      const next = stops.at(current < 0 ? firstInView : (current + direction) % stops.length);
      next?.scrollIntoView({ block: "center", behavior: "instant" });
      if (next) choose([next]);
    }

    function widen() {
      const parent = choices.length > 0 ? composedParent(choices[choices.length - 1]) : null;
      if (parent && parent !== document.body) choose([...choices, parent]);
    }

    return new Promise((resolve) => {
      /** @param {string | null} selector */
      function finish(selector) {
        listening.abort();
        view.remove();
        resolve(selector);
      }
      const take = () => preview && finish(preview.selector);

      /** @type {Record<string, (event: KeyboardEvent) => unknown>} */
      const keys = {
        Escape: () => finish(null),
        Enter: take,
        Tab: (event) => move(event.shiftKey ? -1 : 1),
        ArrowDown: () => move(1),
        ArrowUp: () => move(-1),
        ArrowLeft: widen,
        ArrowRight: () => choices.length > 1 && choose(choices.slice(0, -1)),
      };

      /**
       * Keeps a user's action from the page. Events that the page makes up teach nothing.
       * @param {Event} event
       */
      function claim(event) {
        if (!event.isTrusted) return false;
        event.preventDefault();
        event.stopImmediatePropagation();
        return true;
      }

      const options = { capture: true, signal: listening.signal };
      addEventListener("keydown", (event) => event.key in keys && claim(event) && keys[event.key](event), options);
      addEventListener("pointermove", (event) => event.isTrusted && point(event), options);
      for (const type of ["pointerdown", "pointerup", "mousedown", "mouseup"]) addEventListener(type, claim, options);
      addEventListener("click", (event) => claim(event) && (point(event), take()), options);
      for (const type of ["scroll", "resize"]) addEventListener(type, draw, options);
      signal?.addEventListener("abort", () => finish(null), options);
    });
  };
})();
