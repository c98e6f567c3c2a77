/**
 * @typedef {object} Greeting
 * @property {string} model
 * @property {boolean} fallback
 * @property {number} threshold
 * @property {string[]} categories
 * @property {{text_chars: number}} limits
 */

/** One WebSocket to a server that has greeted, and proved itself where there is a secret. */
class ServerSocket {
  static #PROTOCOL = 1;
  static #GREETING_TIMEOUT_MS = 5000;
  static #REPLY_TIMEOUT_MS = 25_000;

  /** @type {Map<number, (reply: {results?: Scored[]} | null) => void>} */
  #awaited = new Map();
  #lastId = 0;
  #socket;

  /**
   * @param {number} port
   * @param {string | null} secret
   */
  static async open(port, secret) {
    const signal = AbortSignal.timeout(ServerSocket.#GREETING_TIMEOUT_MS);
    // After failed WebSocket attempts browsers delay the next, by up to a minute in Firefox. Failed fetches cost nothing.
    await fetch(`http://127.0.0.1:${port}/health`, {
      mode: "no-cors",
      cache: "no-store",
      credentials: "omit",
      signal,
    }).catch(() => {
      throw new ConnectionProblem("offline");
    });
    const challenge = newChallenge();
    const socket = new WebSocket(`ws://127.0.0.1:${port}/ws${secret ? `?challenge=${challenge}` : ""}`);
    try {
      const greeting = await new Promise((resolve, reject) => {
        socket.onmessage = (event) => resolve(ServerSocket.#parse(event));
        socket.onclose = () => resolve(null);
        signal.onabort = () => reject(new ConnectionProblem("offline"));
      });
      if (greeting?.service !== "toxlens") throw new ConnectionProblem("impostor");
      if (secret && greeting.proof !== (await expectedProof(secret, challenge, port)))
        throw new ConnectionProblem("impostor");
      if (greeting.protocol !== ServerSocket.#PROTOCOL) throw new ConnectionProblem("incompatible");
      return new ServerSocket(socket, greeting, secret !== null);
    } catch (error) {
      socket.close();
      throw error;
    }
  }

  /** @param {MessageEvent} event */
  static #parse(event) {
    try {
      return JSON.parse(event.data);
    } catch {
      return null;
    }
  }

  /**
   * @param {WebSocket} socket
   * @param {Greeting} greeting
   * @param {boolean} verified
   */
  constructor(socket, greeting, verified) {
    this.#socket = socket;
    this.greeting = greeting;
    this.verified = verified;
    socket.onclose = () => this.close();
    socket.onmessage = (event) => {
      const reply = ServerSocket.#parse(event);
      this.#awaited.get(reply?.id)?.(reply);
    };
  }

  get isOpen() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  close() {
    this.#socket.close();
    for (const settle of this.#awaited.values()) settle(null);
  }

  /**
   * @param {string[]} texts
   * @returns {Promise<Scored[]>}
   */
  async score(texts) {
    // A text far over the limit would exceed the message size too, and cost every tab the connection.
    const fits = texts.map((text) => text.length <= 2 * this.greeting.limits.text_chars);
    const results = await this.#request(texts.map((text, index) => (fits[index] ? text : "")));
    // The server can fall back while it runs, for good or for one odd text.
    const scored = results.filter((result) => !result.error);
    if (scored.length > 0) this.greeting.fallback = scored.every((result) => result.fallback);
    return results.map((result, index) => (fits[index] ? result : { error: { code: "text_too_long" } }));
  }

  /** @param {string[]} texts */
  async #request(texts) {
    if (!this.isOpen) throw new ConnectionProblem("offline");
    const id = ++this.#lastId;
    const timer = setTimeout(() => this.close(), ServerSocket.#REPLY_TIMEOUT_MS);
    /** @type {{results?: Scored[]} | null} */
    const reply = await new Promise((resolve) => {
      this.#awaited.set(id, resolve);
      this.#socket.send(JSON.stringify({ id, texts }));
    });
    clearTimeout(timer);
    this.#awaited.delete(id);
    if (!reply) throw new ConnectionProblem("offline");
    if (reply.results?.length !== texts.length) throw new ConnectionProblem("busy");
    return reply.results;
  }
}
