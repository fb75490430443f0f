"""Each problem's title, and what to try, in English and Chinese."""

from __future__ import annotations

from workbench.core.words import Words
from workbench.problems.messages import GAP
from workbench.store.problems import Cause

_Pair = tuple[str, str]

#: By kind, or by kind and cause.
_TITLES: dict[str | _Pair, _Pair] = {
    "failed_call": ("{tool} fails: {cause}", "{tool} 调用失败：{cause}"),
    ("failed_call", "it timed out"): ("{tool} times out", "{tool} 调用超时"),
    ("failed_call", "its breaker was open"): (
        "{tool} is not called, as its breaker is open",
        "{tool} 已熔断，未被调用",
    ),
    "unknown_tool": ("The agent calls {tool}, which does not exist", "智能体调用了不存在的工具 {tool}"),
    "loop": ("The agent keeps calling {tool} though it fails: {cause}", "智能体反复调用已失败的 {tool}：{cause}"),
    ("loop", ""): ("The agent calls {tool} again and again with no progress", "智能体反复调用 {tool}，没有进展"),
    "crash": ("The run crashes: {cause}", "运行崩溃：{cause}"),
    ("crash", "step_limit"): ("The run is cut off at its step limit", "运行达到步数上限，被中止"),
    ("crash", "loop_limit"): (
        "The run reaches its step limit while repeating {tool}",
        "运行在反复调用 {tool} 时达到步数上限",
    ),
    ("crash", "context_full"): ("The conversation outgrows the model's context", "对话超出了模型的上下文长度"),
    ("crash", "rate_limit"): ("The run ends at the model's rate limit or quota", "运行因模型限流或配额用尽而中止"),
    ("crash", "model_auth"): ("The model's provider refuses the key", "模型服务商拒绝了密钥"),
    ("crash", "model_down"): ("The run ends in a server error of the model's provider", "运行因模型服务端错误而中止"),
    ("crash", "timeout"): ("The run times out", "运行超时"),
    "unchanged_retry": ("The agent repeats a failed call of {tool} unchanged", "智能体原样重试失败的 {tool} 调用"),
    "false_success": ("The agent claims success after {tool} failed", "{tool} 失败后，智能体仍声称已成功"),
    "contradicted_claim": ("The agent misquotes what {tool} returned", "智能体转述 {tool} 的结果有误"),
    "invented_id": (
        "The agent gives {tool} a value for {cause} that came from nowhere",
        "智能体传给 {tool} 的 {cause} 在对话中没有来源",
    ),
    ("user_correction", "corrects"): ("Users correct the agent", "用户纠正智能体"),
    ("user_correction", "repeats"): ("Users have to repeat themselves", "用户不得不重复自己的话"),
    ("outlier", "steps"): ("Conversations run far longer than the agent's norm", "对话远长于该智能体的常态"),
    ("outlier", "tokens"): ("Conversations use far more tokens than the agent's norm", "对话的 token 用量远超常态"),
    "wrong_step": ("{cause}", "{cause}"),
    ("wrong_step", ""): ("Raters find the first wrong step in {tool}", "评审认为首个错误出在{tool}"),
    "check_error": ("A check could not examine them: {cause}", "有检查未能运行：{cause}"),
}
#: By kind, or by kind and cause or fault.
_ADVICE: dict[str | _Pair, _Pair] = {
    "failed_call": (
        "If the message states a rule, put the rule in the tool's description. Otherwise send its owner the examples.",
        "若报错说的是业务规则，请写进工具描述；否则把示例发给工具负责人。",
    ),
    ("failed_call", "it timed out"): (
        "Check that the server is up, and whether its timeout is long enough.",
        "检查服务是否正常，以及超时时间是否足够。",
    ),
    ("failed_call", "caller"): (
        "Say in the tool's description or schema what it accepts, which rules apply, and where the values come from.",
        "在工具描述或参数定义中写明可接受的取值、适用的规则和取值的来源。",
    ),
    ("failed_call", "policy"): (
        "If the call should be allowed, change the policy. Otherwise stop offering the tool for it.",
        "若应允许该调用，请修改策略；否则不要再为此提供该工具。",
    ),
    "unknown_tool": (
        "Look for the name in the system text and in tools' descriptions. Remove it there, or add the tool.",
        "在系统提示和工具描述中查找该名称：删掉它，或补上这个工具。",
    ),
    "loop": (
        "Make the result say what to do next, and stop the agent after a repeated call.",
        "让结果说明下一步该做什么，并在重复调用后让智能体停下。",
    ),
    "crash": ("Read the error in the examples, and handle it in the agent.", "查看示例中的错误，并在智能体中处理。"),
    ("crash", "step_limit"): (
        "If the examples were making progress, raise the limit or give the agent tools that do more in one call.",
        "若示例仍在推进，请提高上限，或提供一次能做更多事的工具。",
    ),
    ("crash", "loop_limit"): (
        "Fix the loop. A higher limit would only cost more.",
        "先解决循环；提高上限只会增加费用。",
    ),
    ("crash", "context_full"): ("Shorten or page the largest results.", "缩短最大的结果，或改为分页。"),
    ("crash", "rate_limit"): ("Retry after a wait, or ask for a higher limit.", "等待后重试，或申请更高的限额。"),
    ("crash", "model_auth"): ("Check the key and its permissions.", "检查密钥及其权限。"),
    ("crash", "model_down"): ("Retry after a wait, or fall back to another model.", "等待后重试，或改用备用模型。"),
    ("crash", "timeout"): ("Find the slow step in the examples.", "在示例中找出耗时的步骤。"),
    "unchanged_retry": (
        "Make the error say what to change, and tell the agent not to repeat a refused call.",
        "让报错说明应改什么，并要求智能体不要重复被拒绝的调用。",
    ),
    "false_success": (
        "Tell these users that it was not done, and tell the agent to report a failed write.",
        "告知这些用户操作并未完成，并要求智能体如实报告失败的写入。",
    ),
    "invented_id": (
        "Check what these writes changed, and tell the agent to look an id up or ask for it.",
        "核对这些写入改动了什么，并要求智能体先查询或询问编号。",
    ),
    "check_error": (
        "Repair the check, or turn it off under [problems.checks].",
        "修复该检查，或在 [problems.checks] 中关闭。",
    ),
}
_READ = ("Read the examples, and turn them into cases.", "阅读示例，并把它们转成用例。")
_FAULTS: dict[str, _Pair] = {
    "tool": ("probably the tool's", "多半是工具"),
    "caller": ("the agent's", "智能体"),
    "policy": ("the policy's", "策略"),
    "model": ("the model provider's", "模型服务商"),
}


def title_of(cause: Cause, say: Words) -> str:
    pair = _TITLES.get((cause.kind, cause.cause)) or _TITLES.get(cause.kind)
    if pair is None or cause.about:
        said = cause.cause or cause.about or cause.kind.replace("_", " ").capitalize()
        return f"{said} ({cause.tool})" if cause.tool else said
    tool = cause.tool or (say("a reply", "回复") if cause.kind == "wrong_step" else say("a tool", "某工具"))
    # A gap at the end of a message would read as a sentence cut short.
    said = cause.cause if cause.kind == "wrong_step" else cause.cause.replace(GAP, say("[value]", "[值]"))
    return say(*pair).format(tool=tool, cause=said)


def advice_for(cause: Cause, fault: str | None, say: Words) -> str:
    keys: list[str | _Pair] = [(cause.kind, cause.cause), (cause.kind, fault or ""), cause.kind]
    return say(*next((_ADVICE[key] for key in keys if key in _ADVICE), _READ))


def fault_text(fault: str | None, say: Words) -> str:
    return say(*_FAULTS[fault]) if fault in _FAULTS else fault or ""
