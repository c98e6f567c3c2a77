"""The native-messaging host: answers one `{"port": N}` with the secret, once a server listens there.

It never sees a comment. Messages are JSON after a 32-bit length, on standard input and output.
"""

import json
import socket
import struct
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from toxlens.secret import config_folder, ensure_secret

IDLE_SECONDS = 600
_START_SECONDS = 25
_LENGTH = struct.Struct("=I")


def log_path() -> Path:
    return config_folder() / "server.log"


def answer(request: object) -> dict[str, str]:
    port = request.get("port") if isinstance(request, dict) else None
    if type(port) is not int or not 0 < port < 65536:
        return {"error": "The request needs a port from 1 to 65535."}
    reply = {"secret": ensure_secret()}
    if not _is_listening(port) and not _start_server(port):
        reply["error"] = f"The server did not start: see {log_path()}."
    return reply


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(0.25)  # Windows takes two seconds to refuse.
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _start_server(port: int) -> bool:
    server = _spawn(["serve", "--port", str(port), "--exit-when-idle", str(IDLE_SECONDS)])
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline and not _is_listening(port):
        time.sleep(0.03)
    # Ours may have lost the port to one that another browser started, which serves as well.
    return _is_listening(port)


def _spawn(arguments: list[str]) -> subprocess.Popen[bytes]:
    """Starts toxlens so that it outlives this host, which the browser ends after one answer."""
    command = [sys.executable, "-P", "-m", "toxlens", *arguments]

    def start(flags: int = 0) -> subprocess.Popen[bytes]:
        with log_path().open("wb") as log:
            return subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True, creationflags=flags
            )

    if sys.platform == "win32":
        hidden = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        # Firefox ends its host's whole job. Leaving a job is refused where it does not allow that.
        with suppress(PermissionError):
            return start(hidden | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        return start(hidden)
    return start()


def main() -> None:
    (length,) = _LENGTH.unpack(sys.stdin.buffer.read(_LENGTH.size))
    reply = json.dumps(answer(json.loads(sys.stdin.buffer.read(length)))).encode()
    sys.stdout.buffer.write(_LENGTH.pack(len(reply)) + reply)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
