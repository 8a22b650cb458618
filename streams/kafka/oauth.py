"""Access tokens for SASL/OAUTHBEARER."""

import ssl
import threading
import time

import httpx
from kafka.net.sasl.oauth import AbstractTokenProvider
from oauthlib.oauth2 import BackendApplicationClient, OAuth2Error

from claimwatch.errors import ClaimwatchError
from claimwatch.settings import Settings, read_secret

REFRESH_AFTER_LIFETIME_FRACTION = 0.8
DEFAULT_LIFETIME_SECONDS = 300


class TokenProvider(AbstractTokenProvider):  # type: ignore[misc]
    """Reads a token file that another process refreshes, or uses OAuth 2's client-credentials grant."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._lock = settings, threading.Lock()
        self._token, self._refresh_time = "", 0.0
        self.token()  # reports a wrong setting now, instead of as a failed connection

    def token(self) -> str:
        if path := self._settings.sasl_oauthbearer_token_file:
            return read_secret(path)
        with self._lock:
            if time.monotonic() >= self._refresh_time:
                self._token, lifetime_seconds = self._fetch_token()
                self._refresh_time = time.monotonic() + REFRESH_AFTER_LIFETIME_FRACTION * lifetime_seconds
            return self._token

    def _fetch_token(self) -> tuple[str, float]:
        settings, secret = self._settings, self._settings.get_secret("sasl_oauthbearer_client_secret")
        url, client_id = settings.sasl_oauthbearer_token_endpoint_url, settings.sasl_oauthbearer_client_id
        if not (url and client_id and secret):
            raise ClaimwatchError(
                "OAUTHBEARER needs --sasl-oauthbearer-token-file, or a token endpoint with a client id and secret."
            )
        ssl_context = ssl.create_default_context()
        if settings.ssl_ca_location:
            ssl_context.load_verify_locations(settings.ssl_ca_location.expanduser())
        client = BackendApplicationClient(client_id)
        try:
            response = httpx.post(
                url,
                content=client.prepare_request_body(scope=settings.sasl_oauthbearer_scope),
                headers={"Content-Type": "application/x-www-form-urlencoded"},
                auth=(client_id, secret),
                verify=ssl_context,
                timeout=10,
            )
        except httpx.HTTPError as error:
            raise ConnectionError(f"The OAuth token endpoint cannot be reached: {error}") from None
        if response.is_server_error:
            raise ConnectionError(f"The OAuth token endpoint answered HTTP {response.status_code}.")
        try:
            grant = client.parse_request_body_response(response.text)
        except (OAuth2Error, ValueError, TypeError) as error:
            cause = error.error if isinstance(error, OAuth2Error) else "not a token response"
            raise ClaimwatchError(
                f"The OAuth token endpoint gave no token (HTTP {response.status_code}, {cause})."
            ) from None
        return grant["access_token"], float(grant.get("expires_in") or DEFAULT_LIFETIME_SECONDS)
