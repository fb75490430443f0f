"""Plain words for the codes that records hold, in English and Chinese."""

from __future__ import annotations

TERMS: dict[str, tuple[str, str]] = {
    # The status of a step or a trace
    "ok": ("ok", "成功"),
    "running": ("running", "进行中"),
    "waiting": ("waiting", "等待中"),
    "skipped": ("skipped", "已跳过"),
    "failed": ("failed", "失败"),
    "completed": ("completed", "已完成"),
    "stopped": ("stopped", "已停止"),
    "awaiting_approval": ("awaiting approval", "等待审批"),
    "needs_input": ("needs input", "需要补充信息"),
    "needs_review": ("needs review", "需要复核"),
    # Why a step failed
    "unknown_tool": ("no such tool", "工具不存在"),
    "invalid_arguments": ("wrong arguments", "参数有误"),
    "not_found": ("not found", "未找到"),
    "denied": ("denied by policy", "策略禁止"),
    "refused": ("refused by the server", "被服务端拒绝"),
    "rejected": ("declined by a person", "被人拒绝"),
    "breaker_open": ("paused after repeated failures", "连续失败后暂停"),
    "cancelled": ("cancelled", "已取消"),
    "timeout": ("timed out", "超时"),
    "connection": ("connection failed", "连接失败"),
    "auth": ("sign-in failed", "认证失败"),
    "unavailable": ("server unavailable", "服务不可用"),
    "protocol": ("protocol error", "协议错误"),
    "invalid_result": ("malformed result", "结果格式有误"),
    "tool_error": ("error from the tool", "工具报错"),
    "model_error": ("error from the model", "模型报错"),
    "outcome_unknown": ("sent; outcome unknown", "已发送，结果未知"),
    # The kind of a step
    "call_tool": ("tool call", "工具调用"),
    "read_resource": ("resource read", "读取资源"),
    "get_prompt": ("prompt", "提示词"),
    "model": ("model", "模型"),
    "skill": ("skill", "技能"),
    "approval": ("approval", "审批"),
    "note": ("note", "备注"),
    # Where a trace comes from
    "live": ("live", "实际使用"),
    "eval": ("evaluation", "评测"),
    "probe": ("probe", "探测"),
    "shadow": ("shadow", "影子调用"),
    "imported": ("imported", "导入"),
    "sample": ("sample data", "示例数据"),
    # The stage of a rollout
    "observing": ("observing", "观察中"),
    "done": ("done", "已完成"),
    "retired": ("retired", "已下线"),
    "rolled_back": ("rolled back", "已回滚"),
    "rehearsed": ("rehearsed", "已演练"),
    # Grades, severities and verdicts
    "green": ("green", "绿"),
    "yellow": ("yellow", "黄"),
    "red": ("red", "红"),
    "unknown": ("unknown", "未知"),
    "high": ("high", "高"),
    "medium": ("medium", "中"),
    "low": ("low", "低"),
    "info": ("info", "提示"),
    "to_review": ("to review", "待复核"),
    "unreviewed": ("unreviewed", "未复核"),
    "disputed": ("disputed", "有分歧"),
    "confirmed": ("confirmed", "已确认"),
    "false_positive": ("false positive", "误报"),
    # Outcomes, and the status of a problem
    "success": ("success", "成功"),
    "failure": ("failure", "失败"),
    "open": ("open", "未解决"),
    "fixed": ("fixed", "已修复"),
    "ignored": ("ignored", "已忽略"),
    "regressed": ("regressed", "再次出现"),
}


def term(code: str, language: str = "en") -> str:
    """``term("tool_error")`` is "error from the tool". A code that is not listed has spaces for its underscores."""
    return TERMS[code][language == "zh"] if code in TERMS else code.replace("_", " ")
