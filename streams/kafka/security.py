"""TLS and SASL options for both Kafka client libraries, from one set of settings."""

import asyncio
import ssl
from typing import Any

from claimwatch.errors import ClaimwatchError
from claimwatch.settings import Settings


def build_security_options(settings: Settings) -> dict[str, Any]:
    """Return the keyword arguments for a kafka-python client."""
    options = {"security_protocol": settings.security_protocol, "ssl_context": _create_ssl_context(settings)}
    if not settings.security_protocol.startswith("SASL"):
        return options
    if settings.sasl_mechanism == "OAUTHBEARER":
        from streams.kafka.oauth import TokenProvider  # its HTTP client is slow to import

        return options | {"sasl_mechanism": "OAUTHBEARER", "sasl_oauth_token_provider": TokenProvider(settings)}
    if not settings.sasl_username or not (password := settings.get_secret("sasl_password")):
        raise ClaimwatchError(
            f"{settings.sasl_mechanism} needs --sasl-username, and a password or --sasl-password-file."
        )
    login = {"sasl_plain_username": settings.sasl_username, "sasl_plain_password": password}
    return options | {"sasl_mechanism": settings.sasl_mechanism, **login}


def build_faust_credentials(settings: Settings) -> object:
    from aiokafka.abc import AbstractTokenProvider
    from faust import auth

    options = build_security_options(settings)
    ssl_context = options["ssl_context"]

    class AsyncTokenProvider(AbstractTokenProvider):  # type: ignore[misc]
        async def token(self) -> str:
            return str(await asyncio.to_thread(options["sasl_oauth_token_provider"].token))

    if "sasl_oauth_token_provider" in options:
        return auth.OAuthCredentials(oauth_cb=AsyncTokenProvider(), ssl_context=ssl_context)
    if mechanism := options.get("sasl_mechanism"):
        username, password = options["sasl_plain_username"], options["sasl_plain_password"]
        return auth.SASLCredentials(username=username, password=password, ssl_context=ssl_context, mechanism=mechanism)
    return ssl_context and auth.SSLCredentials(ssl_context)


def _create_ssl_context(settings: Settings) -> ssl.SSLContext | None:
    """Return a context that verifies the broker's certificate and host name. No setting disables that."""
    if not settings.security_protocol.endswith("SSL"):
        return None
    paths = settings.ssl_ca_location, settings.ssl_certificate_location, settings.ssl_key_location
    ca_path, certificate_path, key_path = (path and path.expanduser() for path in paths)
    try:
        context = ssl.create_default_context(cafile=ca_path)
        if certificate_path:
            context.load_cert_chain(certificate_path, key_path, lambda: settings.get_secret("ssl_key_password") or "")
    except OSError as error:
        file_names = ", ".join(str(path) for path in paths if path)
        raise ClaimwatchError(
            f"Cannot use {file_names}: {error}. They must be PEM, and a key may need its password."
        ) from None
    return context
