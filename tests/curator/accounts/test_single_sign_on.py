import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from joserfc import jwt
from joserfc.jwk import RSAKey

from tests.support.app_instance import PageClient

KEY, OTHER_KEY = (RSAKey.generate_key(2048, {"kid": "one"}) for _ in range(2))


class FakeOidcProvider(BaseHTTPRequestHandler):
    """Authenticates every request, with the `claims` and `key` of its server."""

    def do_GET(self):
        url, issuer = urlsplit(self.path), self.server.issuer
        if url.path == "/authorize":
            parameters = self.server.authorization_params = dict(parse_qsl(url.query))
            self.send_response(302)
            self.send_header(
                "Location", f"{parameters['redirect_uri']}?{urlencode({'code': 1, 'state': parameters['state']})}"
            )
            self.end_headers()
        elif url.path == "/keys":
            self.send_json(keys=[KEY.as_dict(private=False)])
        else:
            endpoints = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
            self.send_json(issuer=issuer, **{name: f"{issuer}/{path}" for name, path in endpoints.items()})

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        now, parameters = int(time.time()), self.server.authorization_params
        claims = {"iss": self.server.issuer, "aud": parameters["client_id"], "nonce": parameters["nonce"], "sub": "7"}
        claims |= {"iat": now, "exp": now + 60, "preferred_username": "admin", **self.server.claims}
        id_token = jwt.encode({"alg": "RS256", "kid": "one"}, claims, self.server.key)
        self.send_json(access_token="unused", token_type="Bearer", id_token=id_token)

    def send_json(self, **fields):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(fields).encode())


@pytest.fixture
def provider(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), FakeOidcProvider) as server:
        server.issuer = site.environment["SENSEWRIGHT_OIDC_ISSUER"] = f"http://127.0.0.1:{server.server_port}"
        site.environment |= {"SENSEWRIGHT_OIDC_CLIENT_ID": "ours", "SENSEWRIGHT_OIDC_CLIENT_SECRET": "secret"}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_oidc_login_creates_unprivileged_account_and_rejects_invalid_tokens(site, provider):
    def sign_on(key=KEY, **claims):
        provider.key, provider.claims = key, claims
        return PageClient(site).get("/sign-on/").text

    site.start_server("--no-worker")
    PageClient(site).sign_up(site.get_setup_link(), "admin").post("/", name="Private notes")
    assert "single sign-on" in PageClient(site).get("/").text
    for _ in range(2):
        page = sign_on()
        assert "admin-2" in page
        assert "Private notes" not in page
        assert "Change password" not in page
    for invalid_claims in ({"key": OTHER_KEY}, {"aud": "theirs"}, {"iss": "other"}, {"nonce": "old"}, {"exp": 1}):
        assert "did not succeed" in sign_on(**invalid_claims)
    assert "did not succeed" in PageClient(site).get("/sign-on/return/", code="made-up", state="made-up").text
