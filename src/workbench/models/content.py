"""Reducing MCP content of any type to what a model can take: text, and perhaps images."""

from __future__ import annotations

import base64
import binascii

from workbench.core.jsontext import Json, dumps

#: Anthropic's limit on one image, in characters of base64.
MAX_IMAGE_SIZE = 5 * 2**20
MAX_IMAGES = 8
_SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif", b"WEBP": "image/webp"}


def plain_content(blocks: list[Json], *, images: bool) -> list[Json]:
    """``text`` and ``image`` blocks, at least one. Whatever is left out is named in its place."""
    plain: list[Json] = []
    room = MAX_IMAGES if images else 0
    for block in blocks:
        body = block.get("resource", block)
        data = body.get("data") or body.get("blob")
        if isinstance(body.get("text"), str):
            text = body["text"]
        elif block.get("type") == "resource_link":
            text = "Link to a resource: " + dumps({k: v for k, v in block.items() if k not in ("type", "_meta")})
        elif isinstance(data, str) and room and (media_type := _image_type(data)):
            plain.append({"type": "image", "data": data, "mimeType": media_type})
            room -= 1
            continue
        else:
            size = f", {len(data) * 3 // 4:,} bytes" if isinstance(data, str) else ""
            what = " ".join(str(part) for part in (body.get("mimeType") or block.get("type"), body.get("uri")) if part)
            text = f"[Not shown to you: {what}{size}. The user can see it in the trace.]"
        if text.strip():
            plain.append({"type": "text", "text": sendable(text)})
    return plain or [{"type": "text", "text": "(empty)"}]


def sendable(text: str) -> str:
    """Without lone surrogates, which no request body can hold."""
    return text.encode(errors="replace").decode()


def _image_type(data: str) -> str | None:
    # A declared type that differs from the bytes fails the request, so the bytes decide.
    if len(data) > MAX_IMAGE_SIZE:
        return None
    try:
        head = base64.b64decode(data, validate=True)[:12]
    except (binascii.Error, ValueError):
        return None
    return next((kind for mark, kind in _SIGNATURES.items() if head.startswith(mark) or head[8:] == mark), None)
