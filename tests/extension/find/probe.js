// Runs in the page beside the finder's scripts, and keeps what they report.
globalThis.probe = (() => {
  const found = new Map();
  const events = [];

  // The finder's work waits on messages to itself and on frames: with none of either due, it has finished.
  let messagesDue = 0;
  const framesDue = new Set();
  const [RealChannel, requestFrame, cancelFrame] = [MessageChannel, requestAnimationFrame, cancelAnimationFrame];
  globalThis.MessageChannel = function () {
    const channel = new RealChannel();
    const post = channel.port2.postMessage.bind(channel.port2);
    const close = channel.port1.close.bind(channel.port1);
    channel.port1.addEventListener("message", () => messagesDue--);
    channel.port2.postMessage = (message) => (messagesDue++, post(message));
    channel.port1.close = () => ((messagesDue = -Infinity), close());
    return channel;
  };
  globalThis.requestAnimationFrame = (callback) => {
    const frame = requestFrame(() => (framesDue.delete(frame), callback()));
    framesDue.add(frame);
    return frame;
  };
  globalThis.cancelAnimationFrame = (frame) => (framesDue.delete(frame), cancelFrame(frame));

  async function settled() {
    do await new Promise((resolve) => setTimeout(resolve, 2));
    while (messagesDue > 0 || framesDue.size > 0);
  }

  function watch(options) {
    globalThis.watcher = watchComments({
      taughtSelectors: [],
      ...options,
      onComment(comment) {
        found.set(comment.element, comment);
        events.push(["comment", comment.text]);
      },
      onGone(element) {
        events.push(["gone", found.get(element).text]);
        found.delete(element);
      },
    });
    return settled();
  }

  const lengthOf = (element) => element.textContent.replace(/\s+/g, " ").trim().length;

  // A mark is right if it is a body, lies inside one, or wraps one with little else.
  function grade(bodySelector, optionalSelector) {
    const all = (selector) => (selector ? [...document.querySelectorAll(selector)] : []);
    const fits = (mark, body) =>
      body.contains(mark) || (mark.contains(body) && lengthOf(mark) <= 1.5 * lengthOf(body) + 80);
    const [bodies, optional, marks] = [all(bodySelector), all(optionalSelector), [...found.keys()]];
    const exact = new Set(bodies);
    const right = marks.filter((mark) => exact.has(mark) || bodies.some((body) => fits(mark, body)));
    const wrong = marks.filter((mark) => !right.includes(mark) && !optional.some((body) => fits(mark, body)));
    const missed = bodies.filter(
      (body) => !found.has(body) && !optional.includes(body) && !right.some((mark) => fits(mark, body)),
    );
    const describe = (element) =>
      `${element.localName}.${element.className}: ${element.textContent.replace(/\s+/g, " ").trim().slice(0, 50)}`;
    return { bodies: bodies.length, right: right.length, wrong: wrong.map(describe), missed: missed.map(describe) };
  }

  return { found, events, watch, settled, grade, texts: () => [...found.values()].map((comment) => comment.text) };
})();
