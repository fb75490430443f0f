"""Drafting an effect for each tool that declares none, for a person to review."""

from __future__ import annotations

from pathlib import Path

from workbench.core.catalog import Catalog, Effect, Tool
from workbench.core.jsontext import dumps
from workbench.text.decode import read_text
from workbench.text.tokenize import split_identifier, words

_VERBS: dict[Effect, str] = {
    "destructive": "delete remove drop destroy purge erase reset truncate kill terminate revoke wipe overwrite clear "
    "删除 清空 销毁 移除 重置",
    "write": "create add update set write send post put edit modify insert save submit move rename run execute apply "
    "upload commit push merge start stop restart cancel book pay 创建 新增 添加 更新 修改 发送 提交 保存 执行 设置",
    "read": "get list read search find query fetch show describe check lookup view count status diff log inspect "
    "retrieve browse convert calculate analyze 查询 获取 搜索 查看 列出 读取 检查 统计",
}
_HEADING = """
# These tools declare no effect, so they count as writes: never retried, and a model's call needs approval.
# Each draft is a guess from the tool's name. Check it against what the tool does, then remove the # signs.
"""


def drafted_effect(tool: Tool) -> Effect:
    """By the gravest verb in its name, else in the first words of its description."""
    for said in (words(split_identifier(tool.bare_name)), words(tool.description)[:2]):
        for effect, verbs in _VERBS.items():
            if any(verb in said or f"{verb}s" in said for verb in verbs.split()):
                return effect
    return "write"


def append_drafts(settings_file: Path, catalog: Catalog) -> int:
    """Add drafts, as comments, for the tools that the file does not mention yet."""
    known = read_text(settings_file, 2**24)
    drafts = [
        f'\n# [tools.{dumps(tool.name)}]\n# effect = "{drafted_effect(tool)}"\n'
        for tool in catalog
        if not tool.annotations.keys() & {"readOnlyHint", "destructiveHint"} and dumps(tool.name) not in known
    ]
    if drafts:
        settings_file.write_text(known + _HEADING * (_HEADING not in known) + "".join(drafts), encoding="utf-8")
    return len(drafts)
