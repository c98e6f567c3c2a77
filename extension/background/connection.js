/** Connects when there is something to ask. Nothing keeps it alive, so an idle browser lets the server exit. */
class ServerConnection {
  /** A server that cannot start, or an impostor, must not cost a new process at every retry. */
  static #HOST_REST_MS = 10_000;

  /** @type {ServerSocket | null} */
  #socket = null;
  /** @type {Promise<ServerSocket> | null} */
  #opening = null;
  /** @type {{at: number, secret: Promise<string | null>} | null} */
  #lastHostCall = null;

  /** @param {number} port */
  constructor(port) {
    this.port = port;
  }

  /**
   * @param {string[]} texts
   * @returns {Promise<ScoreReply>}
   */
  score(texts) {
    return this.#use(async (socket) => ({ results: await socket.score(texts), threshold: socket.greeting.threshold }));
  }

  /** @returns {Promise<ServerStatus>} */
  status() {
    return this.#use(({ greeting: { model, fallback, categories }, verified }) => ({
      model,
      fallback,
      categories,
      verified,
    }));
  }

  async close() {
    await this.#opening?.catch(() => {});
    this.#socket?.close();
  }

  /**
   * @template T
   * @param {(socket: ServerSocket) => T | Promise<T>} action
   */
  async #use(action) {
    try {
      if (this.#socket?.isOpen) return await action(this.#socket);
      this.#opening ??= this.#open().finally(() => (this.#opening = null));
      return await action(await this.#opening);
    } catch (error) {
      if (error instanceof ConnectionProblem) return { problem: error.problem };
      throw error;
    }
  }

  async #open() {
    const { port } = this;
    const { secret: remembered } = await chrome.storage.session.get("secret");
    // Session storage outlives a sleep and is hidden from content scripts: a running server then needs no host process.
    let socket = typeof remembered === "string" ? await ServerSocket.open(port, remembered).catch(() => null) : null;
    if (!socket) {
      const secret = await this.#secretFromHost();
      socket = await ServerSocket.open(port, secret);
      void chrome.storage.session.set({ secret });
    }
    this.#lastHostCall = null;
    return (this.#socket = socket);
  }

  async #secretFromHost() {
    if (!this.#lastHostCall || Date.now() - this.#lastHostCall.at > ServerConnection.#HOST_REST_MS) {
      this.#lastHostCall = { at: Date.now(), secret: askNativeHost(this.port) };
    }
    const secret = await this.#lastHostCall.secret;
    // Asking for a missing host starts no process, and it may be registered at any moment.
    if (secret === null) this.#lastHostCall = null;
    return secret;
  }
}
