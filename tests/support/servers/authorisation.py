"""An OAuth authorisation server in front of an MCP application. Its user consents at once."""

import base64
import hashlib
import secrets
from urllib.parse import parse_qsl, urlencode

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse

CLIENTS = {"nightly-job": "job-secret-5f2c9"}


class Authorisation:
    def __init__(self, app, origin):
        self.app = app
        self.origin = origin
        self.codes = {}
        self.access = set()
        self.refresh = set()
        self.grants = []

    async def __call__(self, scope, receive, send):
        response = await self.answer(Request(scope, receive)) if scope["type"] == "http" else None
        await (response or self.app)(scope, receive, send)

    async def answer(self, request):
        origin, query = self.origin, request.query_params
        match request.url.path:
            case "/.well-known/oauth-protected-resource/mcp" | "/.well-known/oauth-protected-resource/sse":
                return JSONResponse({"resource": origin + request.url.path[-4:], "authorization_servers": [origin]})
            case "/.well-known/oauth-authorization-server":
                endpoints = {
                    f"{name}_endpoint": f"{origin}/{name}" for name in ("authorization", "token", "registration")
                }
                supported = {"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}
                return JSONResponse({"issuer": origin, **endpoints, **supported})
            case "/registration":
                return JSONResponse({**await request.json(), "client_id": secrets.token_hex(8)}, 201)
            case "/authorization":
                code = secrets.token_hex(8)
                self.codes[code] = query["code_challenge"]
                return RedirectResponse(f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}")
            case "/token":
                return self.token(dict(parse_qsl((await request.body()).decode())))
            case "/grants":
                return JSONResponse(self.grants)
            case "/expire":
                self.access.clear()
                return JSONResponse({})
        if request.headers.get("authorization", "").removeprefix("Bearer ") in self.access:
            return None
        challenge = f'Bearer resource_metadata="{origin}/.well-known/oauth-protected-resource{request.url.path}"'
        return JSONResponse({"error": "invalid_token"}, 401, {"WWW-Authenticate": challenge})

    def token(self, form):
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        valid = {
            "authorization_code": self.codes.pop(form.get("code"), "")
            == base64.urlsafe_b64encode(digest).decode()[:-1],
            "refresh_token": form.get("refresh_token") in self.refresh,
            "client_credentials": (form.get("client_id"), form.get("client_secret")) in CLIENTS.items(),
        }
        if form["grant_type"] == "client_credentials" and not valid["client_credentials"]:
            return JSONResponse({"error": "invalid_client"}, 401)
        if not valid[form["grant_type"]]:
            return JSONResponse({"error": "invalid_grant"}, 400)
        self.grants.append(form["grant_type"])
        access, refresh = secrets.token_hex(16), secrets.token_hex(16)
        self.access.add(access)
        self.refresh.add(refresh)
        return JSONResponse(
            {"access_token": access, "refresh_token": refresh, "token_type": "Bearer", "expires_in": 3600}
        )
