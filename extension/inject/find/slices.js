/* exported SlicedWorker, AFTER_LAYOUT */

/** Yielded by a job to resume once the browser has laid the page out, so that measuring forces no layout. */
const AFTER_LAYOUT = Symbol("after layout");

/**
 * Work that yields wherever it can be interrupted.
 * @template [T=void]
 * @typedef {Generator<symbol | void, T, void>} Job
 */

/** Runs a job in short tasks, and runs it afresh if it was woken meanwhile. */
class SlicedWorker {
  static SLICE_MS = 8;
  /** Hidden tabs draw no frames. */
  static FRAME_WAIT_MS = 50;

  /** @type {Job | null} */
  #job = null;
  #woken = false;
  #busy = false;
  #stopped = false;
  // Timers are clamped to 4 ms, and to a second in hidden tabs; messages are not.
  #channel = new MessageChannel();
  #startJob;

  /** @param {() => Job} startJob */
  constructor(startJob) {
    this.#startJob = startJob;
    this.#channel.port1.onmessage = () => this.#runSlice();
  }

  wake() {
    this.#woken = true;
    if (this.#busy) return;
    this.#busy = true;
    this.#channel.port2.postMessage(null);
  }

  stop() {
    this.#stopped = true;
    this.#channel.port1.close();
  }

  #runSlice() {
    const deadline = performance.now() + SlicedWorker.SLICE_MS;
    try {
      while (!this.#stopped && performance.now() < deadline) {
        if (!this.#job) {
          this.#busy = this.#woken;
          if (!this.#busy) return;
          this.#woken = false;
          this.#job = this.#startJob();
        }
        const step = this.#job.next();
        if (step.done) this.#job = null;
        if (step.value === AFTER_LAYOUT && !document.hidden) return this.#resumeAfterFrame();
      }
    } catch (error) {
      // One odd page element must not end the watch: the next slice starts afresh on what is still queued.
      this.#job = null;
      console.error(error);
    }
    this.#channel.port2.postMessage(null);
  }

  #resumeAfterFrame() {
    const resume = () => {
      clearTimeout(timer);
      cancelAnimationFrame(frame);
      this.#channel.port2.postMessage(null);
    };
    const timer = setTimeout(resume, SlicedWorker.FRAME_WAIT_MS);
    const frame = requestAnimationFrame(resume);
  }
}
