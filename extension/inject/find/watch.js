/* global PageChanges, SlicedWorker, TrackedBodies, Source, GenericFinder, selectorMatcher, isValidPath */
/* global rulesFor, matchersOf */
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
  /** The generic finder rests this long after judging, so that a busy page cannot keep it busy. */
  const REST_MS = 100;
  const REST_PER_WORKED_MS = 10;
  const LONGEST_REST_MS = 2000;
  /** A tab that lives for days forgets its oldest layouts, and learns them again if they return. */
  const MOST_LEARNED = 20;

  const rules = useRules ? rulesFor(location.hostname) : [];
  /** @type {{matcher: Matcher, source: number}[]} */
  const matchers = [
    ...taughtSelectors.filter(isValidPath).map((path) => ({ matcher: selectorMatcher(path), source: Source.taught })),
    ...rules.flatMap(matchersOf).map((matcher) => ({ matcher, source: Source.rule })),
  ];
  const givenCount = matchers.length;
  const bodies = new TrackedBodies({ onComment, onGone });
  const generic = new GenericFinder(rules.find((rule) => rule.rows)?.rows);
  const worker = new SlicedWorker(catchUp);
  const changes = new PageChanges(() => worker.wake());
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let resting;

  /** A rule that finds no text gives way to the generic finder. */
  const isGenericOn = () => !bodies.hasTextFrom(Source.rule);

  const matchersInForce = () => matchers.filter(({ source }) => source !== Source.generic || isGenericOn());

  /**
   * @param {Scope} scope
   * @param {typeof matchers} some
   * @returns {Job}
   */
  function* match(scope, some) {
    for (const { matcher, source } of some) {
      for (const element of matcher.find(scope)) {
        bodies.add(element, matcher, source);
        yield;
      }
    }
  }

  /** @returns {Job} */
  function* catchUp() {
    const { added, texts, edited, reclassed, madeEditable, anyRemoved } = changes.take();
    if (anyRemoved) {
      bodies.dropRemoved();
      generic.prune();
    }
    for (const element of madeEditable) bodies.touchInside(element);
    for (const node of edited) {
      bodies.touch(node);
      yield;
    }
    for (const element of reclassed) {
      for (const { matcher, source } of matchersInForce())
        if (matcher.is?.(element)) bodies.add(element, matcher, source);
      yield;
    }
    // The list grows by the shadow roots that are found on the way.
    for (const scope of added) {
      yield* match(scope, matchersInForce());
      yield* changes.findShadowRoots(scope, (root) => added.push(root));
      yield;
    }
    yield* bodies.report();
    if (!isGenericOn()) return bodies.dropAllFrom(Source.generic);
    for (const node of [...added, ...texts]) {
      yield* generic.notice(node);
      yield;
    }
    if (generic.hasNews && !resting) yield* learn();
  }

  /** @returns {Job} */
  function* learn() {
    const started = performance.now();
    for (let lesson = yield* generic.learn(); lesson; lesson = yield* generic.learn()) {
      const learned = { matcher: lesson.matcher, source: Source.generic };
      if (matchers.push(learned) > givenCount + MOST_LEARNED) matchers.splice(givenCount, 1);
      for (const tree of lesson.trees) yield* match(tree, [learned]);
      yield* bodies.report();
    }
    resting = setTimeout(
      () => {
        resting = undefined;
        if (generic.hasNews) worker.wake();
      },
      Math.min(REST_MS + REST_PER_WORKED_MS * (performance.now() - started), LONGEST_REST_MS),
    );
  }

  return {
    stop() {
      worker.stop();
      changes.stop();
      clearTimeout(resting);
    },
  };
}
