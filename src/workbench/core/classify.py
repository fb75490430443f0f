"""Whether a tool's result is a failure, and of which kind: the same for calls made here, proxied and imported."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, get_args

from workbench.core.errors import FAULTS, CallError, ErrorKind, Fault
from workbench.core.jsontext import Json, dumps
from workbench.core.reply import Reply
from workbench.core.unwrap import unwrapped

#: A longer text is a document, whatever it opens with.
SHORT = 1000
#: A stack trace is long and still no document.
_LONGEST_TRACEBACK = 20_000
NO_MESSAGE = "The tool failed and gave no message."

_NAMED: dict[str, ErrorKind] = {kind: kind for kind in get_args(ErrorKind)}
_NAMED |= {"-32602": "invalid_arguments", "-32002": "not_found", "-32001": "timeout"}
#: The kinds that a tool may name in its result's ``error_kind``. What it denies, the server has refused.
_DECLARED = {name: _NAMED[name] for name in ("invalid_arguments", "not_found", "timeout", "auth", "unavailable")}
_DECLARED |= {"denied": "refused", "refused": "refused"}
#: How the proxy tells its host of a call that no server answered.
_PROXIED = re.compile(rf"(?:Error[^:]{{0,80}}: )?(?=[a-z]+_|\w+: \S+ \S+ \S)({'|'.join(get_args(ErrorKind))}): ")

_DECLINED = (
    r"(?:the )?user (?:has )?(?:doesn't want to (?:proceed|take)|rejected|declined|denied|refused|did not approve)"
    r"|(?:the )?(?:tool|function) ?(?:call|use|execution)? (?:was |has been )?(?:rejected|declined|denied|not approved)"
    r"|(?:the )?(?:\w+ ){0,3}(?:rejected|declined|denied|cancell?ed) by (?:the )?user|a person rejected this call"
    r"|用户(?:已)?(?:拒绝|取消)|(?:工具调用|操作|调用|请求)?已?被用户(?:拒绝|取消)"
)
_NO_SUCH_TOOL = (
    r"unknown (?:tool|function)\b|no such tool|is not a valid tool|\bno tool (?:named |called )?[\"'`]"
    r"|no tool with that name"
    r"|\b(?:tool|function):? (?:named )?\S+ (?:was |is )?(?:not found|not defined|does not exist)|\btool not found"
    r"|未知的?工具|(?:找不到|未找到)工具|工具\s*\S{0,60}\s*不存在"
)
# Most servers and hosts say only in words whose fault it was. These are the SDKs', hosts' and reference servers' words.
_WORDINGS: tuple[tuple[ErrorKind, str], ...] = (
    ("rejected", rf"^\W*(?:error:? )?(?:{_DECLINED})"),
    ("cancelled", r"^\W*(?:request )?interrupted by (?:the )?user"),
    (
        "denied",
        r"^permission to use .{1,300} (?:has been|was) denied|requested permissions to .{1,300} haven't granted",
    ),
    ("unknown_tool", _NO_SUCH_TOOL),
    (
        "invalid_arguments",
        r"Input ?validation ?error|validation errors? for \w+Arguments|error -32602"
        r"|\bInvalid (?:arguments?|param(?:eter)?s?|(?:JSON )?input|timezone|time format)\b"
        r"|missing (?:\d+ )?required (?:\w+ )?(?:argument|param)|unexpected keyword argument"
        r"|参数(?:错误|无效|不合法|不正确|缺失|校验失败)|无效的?参数|缺少(?:必[要需填]的?)?参数",
    ),
    ("not_found", r"\bENOENT\b|No such file or directory|\bFile does not exist|文件不存在"),
    ("refused", r"Access denied - |outside the allowed"),
    ("timeout", r"\btime[d ]*-?out\b|Timeout(?:Error|Exception)|超时"),
)
_KINDS = [(kind, re.compile(words, re.IGNORECASE)) for kind, words in _WORDINGS]

#: A tool that enforces a rule of its business works well. Only its words can tell that from a fault of its own.
_A_RULE = (
    r"\b(?:not enough|insufficient)\b|\b(?:out of stock|sold out|fully booked)\b|\b(?:not |in)eligible\b"
    r"|\b(?:does|do)(?: not|n't) (?:add up|belong|qualify)\b|\bnon-?refundable\b"
    r"|\balready (?:exists?|been \w+ed|\w+ed|paid|sent|taken)\b|\bnot available .{0,20}\b(?:dates?|\d{4}-\d\d)\b"
    r"|\b(?:cannot|can't|may not|can only|can no longer) be (?:used|cancell?ed|changed|modified|refunded|returned)\b"
    r"|\b(?:coupon|voucher|offer|card|booking|warranty|window|period) (?:has |is )?(?:expired|closed|ended)\b"
    r"|\bmust be an? (?:number|integer|string|boolean|date|list|array|object)\b"
    r"|不足|售罄|售完|已约满|不符合.{0,8}(?:条件|规则|要求)|(?:不可|不能|不允许)(?:退|取消|修改|使用|重复)"
    r"|已(?:存在|取消|发货|退款|支付|使用)|(?:券|卡|活动|订单)已(?:过期|结束|关闭)"
)
#: The same words about one of these are the server's own trouble.
_MACHINERY = (
    r"memory|disk|\bspace\b|storage|resources?\b|capacity|permission|privilege|scope|quota|\bcredits\b|\bapi\b|token"
    r"|connection|session|socket|\block|\bport\b|process|thread|\bloop\b|browser|to unpack|argument"
    r"|(?-i:[a-z]Error\b|Exception)|Traceback|内存|磁盘|空间|资源|权限|配额|额度|连接|会话|进程"
)
_BROKE_A_RULE = re.compile(rf"(?!.*(?:{_MACHINERY})).{{0,200}}?(?:{_A_RULE})", re.IGNORECASE | re.DOTALL)

_TRACEBACK = "Traceback (most recent call last):"
#: How an error's text opens. A word such as "error" further on, or in "Error handling guide", says nothing.
_READS_AS_ERROR = re.compile(
    r"[\s❌⚠\ufe0f🚫*]*(?:"
    r"<(?:tool_use_)?error>|[\[【](?:error|错误|失败)[\]】]"
    r"|(?:(?!no |zero |without |last |standard |mean |\w+ of )[a-z]+ ){0,2}(?:error|exception)\**"
    r"(?: ?[(\[]?(?:code:? )?-?\d+[)\]]?)?(?:\s*[:：!]|\.?\s*$| - )"
    r"|error (?:(?!handling|logging|reporting|tracking|monitoring)\w+ing|while|when|during|in|from|occurred)\b"
    r"|(?-i:[\w.]*[a-zA-Z](?:Error|Exception))(?::|\()|fatal:|fail(?:ed|ure)(?::|\.?\s*$)"
    r"|an? (?:\w+ )?(?:error|exception) (?:has )?occurred|(?:failed|unable) to \w|could(?: not|n't) (?!find)\w"
    r"|(?:\w+ ){1,3}(?:failed|timed out)(?::|\.?\s*$| (?:with|after|because|due to)\b)(?!\s*\d+\s*(?:,|$))"
    r"|(?:permission|access) denied\b|internal server error|(?:HTTP )?[45]\d\d (?:bad|unauth|forbid|not found|too many"
    r"|internal|service un|gateway)|invalid (?:arguments?|param(?:eter)?s?|input)\b|unknown tool\b|no such tool"
    rf"|\[request interrupted by user|{_DECLINED}"
    r"|(?![^：:，。]{0,12}[无未没零])[\u4e00-\u9fffA-Za-z ]{0,12}(?:错误|异常|失败|出错了?|报错|超时)"
    r"(?:\s*[:：，,！!](?!\s*(?:\d+\s*(?:[个条次项，,。]|$)|无\W*$))|。?\s*$)|无法(?:连接|获取|访问|执行|打开|读取|完成|解析)"
    r")",
    re.IGNORECASE,
)
_TELLING = frozenset(("content", "type", "result", "status", "isError", "error", "errors", "success", "ok", "errcode"))
#: Beside these alone, an "error" field is the whole answer and not part of a record.
_ABOUT_AN_ERROR = {
    *("error", "errors", "message", "msg", "code", "status", "status_code", "statusCode", "success", "ok", "type"),
    *("detail", "details", "reason", "hint", "error_code", "error_type", "error_kind", "retryable", "request_id"),
    *("jsonrpc", "id", "traceback", "suggestion"),
}


class SettledError(CallError):
    """Asking again will not help: the tool says so, as of a device that is off, or its answer reads as an error."""


class WordedError(SettledError):
    """The tool marked no failure. Its text only reads as one."""


@dataclass(frozen=True, slots=True)
class ErrorTexts:
    """How one tool's results are read when it does not mark them as failures."""

    #: Whether a short result that reads as an error is one.
    usual: bool = True
    #: A result that one of these is found in is an error, at any length.
    patterns: tuple[re.Pattern[str], ...] = ()


_USUAL = ErrorTexts()


def failure_in(reply: Reply, result: Any, texts: ErrorTexts = _USUAL) -> CallError | None:
    """``isError`` and a ``status`` of "error" are failures. So is, by ``texts``, a result that reads as one."""
    if isinstance(body := _bare(result), str | dict | list) and (inner := unwrapped(body)).structured is not body:
        inner.is_error |= reply.is_error
        reply, body = inner, _bare(inner.value)
    fields = body if isinstance(body, dict) else {}
    marked = reply.is_error or fields.get("status") == "error" or fields.get("isError") is True
    if not (marked or _reads_as_error(body, texts)):
        return None
    message = message_in(body) if fields or not reply.text else reply.text
    kind = _DECLARED.get(str(fields.get("error_kind"))) or kind_of(message)
    if not marked and isinstance(body, str):
        return WordedError(kind, message)
    return (CallError if marked and fields.get("retryable") is not False else SettledError)(kind, message)


def kind_of(message: str, named: object = None, usual: ErrorKind = "tool_error") -> ErrorKind:
    """The kind of a failure. ``named`` is one of our kinds, a JSON-RPC code, or an exception's name."""
    given = _NAMED.get(str(named))
    if proxied := _PROXIED.match(message):
        return _NAMED[proxied[1]]
    if given and str(named) not in ("tool_error", "-32602"):
        return given
    text = f"{message[:2000]}\n{named or ''}"
    kinds = _KINDS[-1:] if usual == "model_error" else _KINDS
    return next((kind for kind, wording in kinds if wording.search(text)), given or usual)


def fault_of(kind: ErrorKind, message: str) -> Fault:
    """Whose fault a failure is: its kind's, but the caller's where a tool's error states a rule that was broken."""
    return "caller" if kind == "tool_error" and _BROKE_A_RULE.match(message[:2000]) else FAULTS[kind]


def message_in(result: Any) -> str:
    """The words of a result that is a failure."""
    said = result
    for _ in range(2):
        if isinstance(said, dict):
            said = said.get("error") or said.get("message") or said.get("errmsg") or said.get("msg") or said
    return (said if isinstance(said, str) else dumps(said)) if said else NO_MESSAGE


def is_plain(result: Any, texts: ErrorTexts) -> bool:
    """A quick test, for bulk work, that a result is an object in no wrapper, and surely no failure."""
    return type(result) is dict and not texts.patterns and _TELLING.isdisjoint(result)


def _bare(result: Any) -> Any:
    # The Python SDK puts any value but an object under "result".
    return result["result"] if isinstance(result, dict) and len(result) == 1 and "result" in result else result


def _reads_as_error(body: Any, texts: ErrorTexts) -> bool:
    if texts.patterns:
        text = body if isinstance(body, str) else dumps(body)
        if any(pattern.search(text) for pattern in texts.patterns):
            return True
    if not texts.usual:
        return False
    if isinstance(body, str):
        if body.startswith(_TRACEBACK):
            return len(body) <= _LONGEST_TRACEBACK
        return len(body) <= SHORT and bool(_READS_AS_ERROR.match(body) or _is_proxied(body))
    return isinstance(body, dict) and len(body) <= 8 and _is_error_object(body)


def _is_proxied(text: str) -> bool:
    # A file of settings may open with "timeout: ", but goes on in lines of its own.
    return "\n" not in text and _PROXIED.match(text) is not None


def _is_error_object(body: Json) -> bool:
    error = body.get("error") or body.get("errors")
    says_no = body.get("success") is False or body.get("ok") is False or body.get("errcode") not in (None, 0, "0")
    if not (error or says_no) or body.get("success") is True or body.get("ok") is True:
        return False
    if says_no and (error or body.get("errmsg")):
        return len(dumps(body)) <= SHORT
    filled = {name for name, value in body.items() if value not in (None, "", [], {})}
    is_record = "id" in filled and "jsonrpc" not in filled
    worded = says_no or error is True or isinstance(error, str | dict | list)
    return worded and not is_record and filled <= _ABOUT_AN_ERROR and len(dumps(body)) <= SHORT
