const NATIVE_HOST = "toxlens.host";

/** A failure that the user is told about. */
class ConnectionProblem extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem);
    this.problem = problem;
  }
}

/**
 * Has the native host start the server, unless something already listens on the port.
 * @param {number} port
 * @returns {Promise<string | null>} The secret that the server must know; null where no host is registered.
 */
async function askNativeHost(port) {
  let reply;
  try {
    reply = await chrome.runtime.sendNativeMessage(NATIVE_HOST, { port });
  } catch (error) {
    if (/not found|forbidden|no such native application/i.test(String(error))) return null;
    // A host that is registered but broken must not switch the check off.
    throw new ConnectionProblem("hostFailed");
  }
  if (typeof reply?.secret !== "string") throw new ConnectionProblem("hostFailed");
  if (reply.error) throw new ConnectionProblem("startFailed");
  return reply.secret;
}

/** @param {Uint8Array} bytes */
function hexOf(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function newChallenge() {
  return hexOf(crypto.getRandomValues(new Uint8Array(32)));
}

/**
 * The port is signed too, so that a program on it cannot pass the challenge on to a real server on another.
 * @param {string} secret
 * @param {string} challenge
 * @param {number} port
 */
async function expectedProof(secret, challenge, port) {
  const utf8 = new TextEncoder();
  const key = await crypto.subtle.importKey("raw", utf8.encode(secret), { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
  ]);
  return hexOf(new Uint8Array(await crypto.subtle.sign("HMAC", key, utf8.encode(`${challenge}:${port}`))));
}
