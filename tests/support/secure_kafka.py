"""Broker properties and client files for TLS, SASL and ACLs. The plaintext listener is the administrator's."""

import trustme
from cryptography.hazmat.primitives import serialization

USER, PASSWORD = "desk", "s3cret-that-must-not-leak"
MECHANISMS = "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"


def write_certificates(directory):
    """Write ca.pem, broker.pem and client.pem. The broker's certificate is for 127.0.0.1, and not for localhost."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(directory / "ca.pem")
    for name, identity in (("broker", "127.0.0.1"), ("client", "worker.test")):
        certificate = authority.issue_cert(identity, common_name=USER)
        key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), None)
        key_pem = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        (directory / f"{name}.pem").write_bytes(key_pem + certificate.cert_chain_pems[0].bytes())


def build_security_properties(directory):
    modules = {
        "plain": f'plain.PlainLoginModule required user_{USER}="{PASSWORD}"',
        "scram-sha-256": "scram.ScramLoginModule required",
        "scram-sha-512": "scram.ScramLoginModule required",
        # Kafka's default validator accepts unsigned tokens, and takes the user from their subject.
        "oauthbearer": 'oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker"',
    }
    return {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": directory / "broker.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": directory / "ca.pem",
        "ssl.principal.mapping.rules": "RULE:^.*CN=([a-z]+).*$/$1/",
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": ",".join(MECHANISMS),
        **{
            f"listener.name.sasl_ssl.{mechanism}.sasl.jaas.config": f"org.apache.kafka.common.security.{module};"
            for mechanism, module in modules.items()
        },
    }
