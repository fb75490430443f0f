"""Puts a request in the words that tool descriptions use: a value is replaced by the name of its kind."""

from __future__ import annotations

import re

from workbench.routing.profile import MAX_TEXT

_URL = re.compile(r"\bhttps?://(?:www\.)?([A-Za-z0-9.-]*)[!-~]*")
_PATH = re.compile(r"(?<![A-Za-z0-9_/:.])(?:~|\.{1,2}|[A-Za-z]:)?[/\\][A-Za-z0-9_.][A-Za-z0-9_./\\-]*(?<!\.)")
_FILE = re.compile(r"\.([A-Za-z]\w{0,4})$")
_ADDRESS = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
_EMAIL = re.compile(r"(?<![A-Za-z0-9._+-])[A-Za-z0-9._+-]+@[A-Za-z0-9-]+\.[A-Za-z0-9.-]+")
_SAVE = re.compile(r"\b(?:sav(?:e|ed|ing)|stor(?:e|ed)|output)\b(?=[^.?!]{0,60}\bfile\b)", re.IGNORECASE)
_FORMATS = {"xlsx": "excel", "xls": "excel", "docx": "word", "pptx": "presentation", "md": "text", "txt": "text"}
# A wish names its topic, never the act; the tool that takes it is described the other way round.
WISH = re.compile(
    r"\b(?:(?:would|'d|’d|will) be (?:\w+ ){0,2}(?:nice|great|good|better|helpful|useful|handy|easier|cool) (?:if|to)"
    r"|would (?:really )?help (?:\w+ ){0,2}if|i wish|i suggest|i propose|feature request|i(?:'d|’d| would) love"
    r"|(?:you|it|there|they|we|the \w+(?: \w+)?) (?:should|ought to)|consider adding|how about adding"
    r"|(?:please|could you|can you|can we|why not) (?:add (?:an? )?(?:\w+ ){0,3}"
    r"(?:option|feature|button|mode|support|way)|support|make it possible))\b"
    r"|(?:^|[，,。我]|强烈)建议|希望(?:你们|以后|能|可以|增加|支持|加)|要是.{1,60}就(?:好|更好|方便)|如果.{1,60}就(?:好|更好|方便)"
    r"|(?:能不能|能否|可不可以|可以|最好能?|应该)(?:增加|加个|加一个|加上|支持|优化|改进|改成)",
    re.IGNORECASE,
)


def gist(request: str) -> str:
    text = _URL.sub(r"\1 url", request[:MAX_TEXT])
    text = _ADDRESS.sub("ip", _EMAIL.sub("email", _PATH.sub(_path_kind, text)))
    text = _SAVE.sub(r"\g<0> write", text)
    if wish := WISH.search(text):
        return f"{'Suggestion' if wish[0].isascii() else '建议 suggestion'}: {text}"
    return text


def _path_kind(path: re.Match[str]) -> str:
    extension = _FILE.search(path[0])
    return f"{_FORMATS.get(extension[1].lower(), extension[1])} file" if extension else "directory path"
