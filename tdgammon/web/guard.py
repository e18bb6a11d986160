"""Who may call the server, how often, and how a refusal is worded."""

import ipaddress
import json
import re
import time
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 2**20
REQUESTS_A_SECOND, BURST = 500, 2000

_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}


def refusal(status: int, problem: str) -> Response:
    return Response(json.dumps({"problem": problem}), status, media_type="application/json")


class Guard:
    """Keeps other sites' pages out, also those whose name has been pointed at this machine."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self.app, self.host = app, host.lower()
        self.allowance, self.since = float(BURST), time.monotonic()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refused = self._refuse(scope) if scope["type"] == "http" else None
        await (refused or self.app)(scope, receive, send_with_headers)

    def _refuse(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_ours(re.sub(r":\d+$", "", host).strip("[]")):
            return refusal(403, "the Host is not this server")
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if headers.get("origin", f"http://{host}").lower() != f"http://{host}" or (
            is_foreign and scope["path"].startswith("/api")
        ):
            return refusal(403, "the request comes from another site's page")
        length = headers.get("content-length", "")
        if length.isdecimal() and float(length) > MAX_BODY:
            return refusal(413, "it is too large: an upload has at most 1 MiB")
        now = time.monotonic()
        self.allowance = min(self.allowance + (now - self.since) * REQUESTS_A_SECOND, BURST)
        self.since = now
        if self.allowance < 1:
            return refusal(429, f"the server takes at most {REQUESTS_A_SECOND} requests a second")
        self.allowance -= 1
        return None

    def _is_ours(self, name: str) -> bool:
        """A server that listens on every address answers to any number, but to no other name."""
        with suppress(ValueError):
            if ipaddress.ip_address(name).is_loopback or self.host in ("0.0.0.0", "::"):
                return True
        return name in ("localhost", self.host)
