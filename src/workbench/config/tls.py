"""The certificates that HTTPS clients trust."""

import os
import ssl
from functools import lru_cache


def tls_context() -> ssl.SSLContext:
    """One for all clients: loading the certificates takes longer than the rest of a run's own work."""
    return _tls_context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@lru_cache(maxsize=1)
def _tls_context(*_: str | None) -> ssl.SSLContext:
    import httpx2

    return httpx2.create_ssl_context()
