"""Encrypting the few values that are stored unredacted."""

from __future__ import annotations

import hmac
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE = 12


class Cipher:
    """AES-GCM, under a key that is made from the workspace's for one ``purpose``."""

    def __init__(self, key: bytes, purpose: str) -> None:
        self._aes = AESGCM(hmac.digest(key, purpose.encode(), "sha256"))

    def sealed(self, plain: bytes) -> bytes:
        nonce = os.urandom(_NONCE)
        return nonce + self._aes.encrypt(nonce, plain, None)

    def opened(self, sealed: bytes) -> bytes:
        """Raises ``ValueError`` when it was changed, or sealed under another key or purpose."""
        try:
            return self._aes.decrypt(sealed[:_NONCE], sealed[_NONCE:], None)
        except InvalidTag:
            raise ValueError("It cannot be decrypted.") from None
