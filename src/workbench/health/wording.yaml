# What a checkup says. "is" states the symptom and "do" the advice, each in English and in Chinese.

# The standing of a tool
probed: {is: ["{passed} of {ran} probes passed.", "{ran} 个探针中 {passed} 个通过。"]}
used: {is: ["Calls that succeeded: {success}.", "调用成功率 {success}。"]}
no_evidence:
  is: ["No probes and no successful calls show whether it works.", "没有探针或成功的调用能说明它是否正常。"]
  do: ["Add 3 to 5 probes, if it is safe to call.", "如果可以安全调用，请添加 3 到 5 个探针。"]
deprecated:
  is: ["Its own definition says that it is deprecated.", "其定义声明它已弃用。"]
  do: ["Retire it, which can be undone: workbench rollout retire {name}.", "将其下线（可恢复）：workbench rollout retire {name}。"]
server_down:
  is: ["Its server {server} is not connected: {error}", "所在服务器 {server} 未连接：{error}"]
  do: ["Start the server, or fix its entry in mcp.json.", "启动该服务器，或修正 mcp.json 中的配置。"]
not_listed:
  is: ["It has probes, but its server lists no such tool.{hint}", "有探针指向它，但服务器没有这个工具。"]
  do: ["Correct or delete its probes.", "修正或删除相应的探针。"]

# Probes
probes_failing:
  is: ["In its probes, {faults}.", "探针发现：{faults}。"]
  do:
    - "Fix the tool. If the new result is right, the probe is stale: accept the new values (last confirmed: {confirmed})."
    - "修复该工具；若新结果是对的，说明探针已过期，请接受新值（上次确认：{confirmed}）。"
queued:
  is: ["It is queued for replacement.", "已列入待替换队列。"]
  do: ["If it cannot be fixed, replace it.", "若无法修复，请替换它。"]
never: {is: ["never", "从未"]}
call_failed: {is: ["the call failed ({error_kind}): {error}", "调用失败（{error_kind}）：{error}"]}
renamed: {is: ['the field "{field}" is missing and seems renamed to "{to}"', "字段“{field}”缺失，疑似改名为“{to}”"]}
missing: {is: ['the field "{field}" is missing', "字段“{field}”缺失"]}
empty: {is: ['"{field}" is empty', "“{field}”为空"]}
wrong_type: {is: ['"{field}" has the type {got}, not {expected}', "“{field}”的类型是 {got}，应为 {expected}"]}
other_unit:
  is:
    - '"{field}" is {got}, not {expected}: {factor} suggests that its unit changed'
    - "“{field}”为 {got}，应为 {expected}：{factor}，疑似单位已变"
wrong_value: {is: ['"{field}" is {got}, not {expected}', "“{field}”为 {got}，应为 {expected}"]}
out_of_range: {is: ['"{field}" is {got}, outside {expected}', "“{field}”为 {got}，超出范围 {expected}"]}
wrong_format: {is: ['"{field}" is {got}, which does not match {expected}', "“{field}”为 {got}，不符合格式 {expected}"]}
probes_unsafe:
  is: ["Probes not run, because it may write: {count}.", "因可能写入数据，{count} 个探针未运行。"]
  do:
    - 'Mark a harmless probe "safe: true", or set effect = "read" for the tool in workbench.toml.'
    - '给无害的探针加上“safe: true”，或在 workbench.toml 中为该工具设置 effect = "read"。'
probes_refused:
  is: ["Probes not run, because policy or an approval stood in the way: {count}.", "因策略或审批限制，{count} 个探针未运行。"]
probes_few:
  is: ["It has fewer than 3 probes.", "探针少于 3 个。"]
  do: ["Draft more from its stored calls: workbench checkup --draft-probes.", "可从已存储的调用起草：workbench checkup --draft-probes。"]
probes_old:
  is: ["Probes that nobody has confirmed in {days} days: {count}.", "{count} 个探针超过 {days} 天未确认。"]
  do: &confirm ['Read its probes in probes.yaml, and set "confirmed" to the date.', "核对其探针，并更新确认日期。"]
probes_unconfirmed:
  is: ["Probes that nobody has confirmed yet: {count}.", "{count} 个探针尚未经人确认。"]
  do: *confirm

# Usage
success_fell:
  is: ["Success fell from {before} to {now}. The commonest error: {error}", "成功率从 {before} 降至 {now}。最常见的错误：{error}"]
  do: &read_failures ["Open the failed calls and the server's log.", "查看失败的调用和服务器日志。"]
success_low:
  is: ["Success is low: {now}. The commonest error: {error}", "成功率偏低：{now}。最常见的错误：{error}"]
  do: *read_failures
retries_rose:
  is: ["Calls that needed retries rose from {before} to {now}.", "需要重试的调用从 {before} 升至 {now}。"]
  do: ["Check the service behind it: retries are hiding failures.", "检查其后端服务：重试掩盖了故障。"]
slower:
  is: ["It got slower: the median latency went from {before} ms to {now} ms.", "变慢了：耗时中位数从 {before} 毫秒升至 {now} 毫秒。"]
  do: ["Find what changed on {since}.", "排查 {since} 前后的变更。"]
use_fell:
  is: ["Use fell from {before} calls a week to {now}, two weeks running.", "每周调用从 {before} 次降至 {now} 次，已持续两周。"]
  do: ["Find out where its requests go now.", "查明原来的请求现在去了哪里。"]
unused:
  is: ["It is unused: nobody has called it in {days} days.", "无人使用：{days} 天内没有调用。"]
  do: ["Retire it, which can be undone, or describe it better.", "将其下线（可恢复），或改进描述。"]
not_called: {is: ["Nobody has called it yet.", "尚无人调用。"]}
corrections:
  is: ["Calls with wrong arguments, or corrected to another tool: {now}.", "参数错误或被纠正为其他工具的调用占 {now}。"]
  do: ["Explain its parameters, with an example.", "说明各参数的含义，并给出示例。"]
complaints:
  is: ["Runs that used it and were rated bad in the last week: {now}.", "最近一周用到它的运行中，差评占 {now}。"]
  do: ["Read the rated runs and their notes.", "查看被差评的运行及备注。"]
flapping:
  is:
    - "The choice is unsteady: similar requests went {mine} times to it and {theirs} times to {other}."
    - "选择摇摆：相似的请求 {mine} 次选了它，{theirs} 次选了 {other}。"
  do: &sharpen
    - "Say in its description when to use it and when to use {other}."
    - "在描述中写明何时用它、何时用 {other}。"

# Descriptions
too_narrow:
  is: ["Its description is too narrow: it misses {now} of the requests meant for it.", "描述过窄：本该选它的请求中，{now} 没有选中。"]
  do: ["Add the words of the missed requests to its description.", "把漏选请求中的说法补进描述。"]
too_broad:
  is: ["Its description is too broad: {now} of the requests that reach it are not meant for it.", "描述过宽：选中它的请求中，{now} 并不该选它。"]
  do: ["Say exactly what it does, and when not to use it.", "写明它具体做什么，以及何时不该使用。"]
lint:
  is: ["Its description lacks: {lacks}.", "描述缺少：{lacks}。"]
  do: ["Complete the description.", "补全描述。"]
no_purpose: {is: ["a purpose", "用途"]}
no_meaning: {is: ["the meaning of {names}", "{names} 的含义"]}
no_range: {is: ["a range for {names}", "{names} 的取值范围"]}
no_example: {is: ["an example", "示例"]}
no_limits: {is: ["when not to use it", "何时不该使用"]}
stale_names:
  is: ["Its description names {names}, which is in neither its parameters nor its results.", "描述提到了 {names}，但参数和结果中都没有。"]
  do: &rewrite ["Bring the description in line with what the tool does.", "使描述与工具的实际行为一致。"]
hidden_effect:
  is: ["Its description reads as a look-up, but the tool declares that it changes data.", "描述像是查询，但该工具声明会修改数据。"]
  do: *rewrite
stale_unit:
  is: ["Its description says {said}, but its results say {found}.", "描述写的是 {said}，结果却是 {found}。"]
  do: *rewrite
stale_values:
  is: ["Its description disagrees with its schema: {values}.", "描述与 schema 不一致：{values}。"]
  do: *rewrite
stale_value: {is: ["the {keyword} of {name} is {real}, not {said}", "{name} 的 {keyword} 是 {real}，而非 {said}"]}
unrelated:
  is: ["Its description has nothing to do with its name, parameters and results ({names}).", "描述与其名称、参数和结果（{names}）无关。"]
  do: *rewrite
rewrite_proven:
  is: ["A rewritten description fixed {fixed} and broke {broken} of {cases} unseen cases (p = {p}).", "改写后的描述在 {cases} 个未见过的用例中修正 {fixed} 个、改错 {broken} 个（p = {p}）。"]
  do: ['Use this description: "{text}"', "改用此描述：“{text}”"]
rewrite_unproven:
  is: ["A rewritten description is not proven: it fixed {fixed} and broke {broken} of {cases} unseen cases (p = {p}).", "改写未获证实：在 {cases} 个未见过的用例中修正 {fixed} 个、改错 {broken} 个（p = {p}）。"]
rewrite_failed: {is: ["No rewrite could be tested: {error}", "无法验证改写：{error}"]}

# Overlap
duplicate:
  is: ["It overlaps with {other} in function, parameters, calling context and output.", "与 {other} 在功能、参数、调用场景和输出上都重叠。"]
  do: ["Merge it with {other}.", "与 {other} 合并。"]
overlap:
  is: ["It overlaps with {other} in {alike}, though not clearly in {apart}.", "与 {other} 在{alike}上重叠，在{apart}上则不明显。"]
  do: *sharpen
function: {is: ["function", "功能"]}
parameters: {is: ["parameters", "参数"]}
context: {is: ["calling context", "调用场景"]}
output: {is: ["output", "输出"]}

# The shape of real results
results_renamed:
  is: ['Since {since} its results have "{to}" in place of "{field}": the field was renamed (the last {count} results).', "自 {since} 起，结果中的“{field}”变成了“{to}”：字段已改名（最近 {count} 个结果）。"]
  do: &follow
    - 'Check the code that reads "{field}". Fix it or the tool, then accept the change.'
    - "检查读取“{field}”的代码。修复工具或调用方，然后确认该变更。"
results_missing:
  is: ['Since {since} the field "{field}" is missing from its results (the last {count}).', "自 {since} 起，结果中缺少字段“{field}”（最近 {count} 个）。"]
  do: *follow
results_retyped:
  is: ['Since {since} "{field}" is {now}, where it used to be {before} (the last {count} results).', "自 {since} 起，“{field}”由{before}变为{now}（最近 {count} 个结果）。"]
  do: *follow
results_retyped_whole:
  is: ["Since {since} it returns {now}, where it used to return {before} (the last {count} results).", "自 {since} 起，它返回的是{now}，此前是{before}（最近 {count} 个结果）。"]
  do: ["Check the code that reads it. Fix it or the tool, then accept the change.", "检查读取它的代码。修复工具或调用方，然后确认该变更。"]
results_empty_whole:
  is: ["Since {since} its results are empty or zero (the last {count}); they seldom were before.", "自 {since} 起，结果一直为空或为零（最近 {count} 个），此前很少如此。"]
  do: &check_source ["Check its data source. If the results are right, accept the change.", "检查其数据源；若结果无误，确认该变更。"]
results_rescaled_whole:
  is: ["Since {since} its result is typically {now}, not {before}: its unit may have changed.", "自 {since} 起，结果的典型值由 {before} 变为 {now}：单位可能已变。"]
  do: *check_source
results_empty:
  is: ['Since {since} "{field}" is empty or zero (the last {count} results); it seldom was before.', "自 {since} 起，“{field}”一直为空或为零（最近 {count} 个结果），此前很少如此。"]
  do: *check_source
results_rescaled:
  is: ['Since {since} "{field}" is typically {now}, not {before}: its unit may have changed.', "自 {since} 起，“{field}”的典型值由 {before} 变为 {now}：单位可能已变。"]
  do: *check_source
type_string: {is: ["text", "文本"]}
type_number: {is: ["a number", "数字"]}
type_integer: {is: ["a whole number", "整数"]}
type_boolean: {is: ["true or false", "布尔值"]}
type_array: {is: ["a list", "列表"]}
type_object: {is: ["an object", "对象"]}
type_null: {is: ["nothing", "空值"]}

# Changes to a definition
breaking_change:
  is: ["Its definition had a breaking change: {changes}.", "定义发生了不兼容的变更：{changes}。"]
  do: ["Update its callers, then accept the change.", "更新调用方，然后确认该变更。"]
changed: {is: ["Its definition changed compatibly: {changes}.", "定义发生了兼容的变更：{changes}。"]}
tool_added: {is: ["the tool is new", "新增工具"]}
tool_removed: {is: ["the tool was removed", "工具已移除"]}
description_changed: {is: ["the description changed", "描述已修改"]}
details_changed: {is: ["its annotations or metadata changed", "注解或元数据已修改"]}
effect_changed: {is: ["its declared effect went from {before} to {now}", "声明的副作用由 {before} 变为 {now}"]}
parameter: {is: ['the parameter "{path}"', "参数“{path}”"]}
result_field: {is: ['the result field "{path}"', "结果字段“{path}”"]}
input_schema: {is: ["the input schema", "输入结构"]}
output_schema: {is: ["the output schema", "输出结构"]}
added: {is: ["{what} is new", "新增{what}"]}
added_required: {is: ["{what} is new and required", "新增必填{what}"]}
removed: {is: ["{what} was removed", "{what}已移除"]}
now_required: {is: ["{what} is now required", "{what}改为必填"]}
now_optional: {is: ["{what} is now optional", "{what}改为可选"]}
keyword_changed: {is: ["{what} has {keyword} {now}, not {before}", "{what}的 {keyword} 由 {before} 变为 {now}"]}
reworded: {is: ["{what} is described differently", "{what}的说明已修改"]}
accepted: {is: ["a person accepted the tool as it is: {note}", "已人工确认当前状态：{note}"]}

# Dependencies
credential_expiring:
  is: ["High risk: the credential {name} expires on {day}.", "高风险：凭据 {name} 将于 {day} 过期。"]
  do: &renew ["Renew {name}, and update its date in workbench.toml.", "续期 {name}，并更新 workbench.toml 中的日期。"]
credential_expired:
  is: ["High risk: the credential {name} expired on {day}.", "高风险：凭据 {name} 已于 {day} 过期。"]
  do: *renew
endpoint_down:
  is: ["High risk: the endpoint {name} does not answer properly ({error}).", "高风险：依赖的接口 {name} 响应异常（{error}）。"]
  do: ["Check {name}.", "检查 {name}。"]
package_changed:
  is: ["High risk: the package {name} is at version {version}, not at major version {major}.", "高风险：依赖包 {name} 的版本是 {version}，主版本不是 {major}。"]
  do: ["Test the tool on {name} {version}, then update workbench.toml.", "在 {name} {version} 上测试该工具，然后更新 workbench.toml。"]
package_missing:
  is: ["High risk: the package {name} is not installed.", "高风险：依赖包 {name} 未安装。"]
  do: ["Install {name}, or give its folder in workbench.toml.", "安装 {name}，或在 workbench.toml 中写明其所在目录。"]

# Skills
skill_broken:
  is: ["The skill cannot be loaded. {error}", "技能无法加载。{error}"]
  do: ["Fix its file.", "修正技能文件。"]
skill_lacks:
  is: ["Its steps use {names}, which no connected server has.", "其步骤用到 {names}，但已连接的服务器都没有。"]
  do: ["Connect the server, or change the steps.", "连接相应的服务器，或修改步骤。"]
skill_leans:
  is: ["Its steps use {names}, graded red.", "其步骤用到了红色等级的 {names}。"]
  do: ["Fix {names} first.", "先修复 {names}。"]

# Replacement
being_replaced: {is: ["It is being replaced by {other} (stage: {stage}).", "正在被 {other} 替换（阶段：{stage}）。"]}
rolled_back:
  is: ["Its rollout in place of {other} was rolled back automatically. {why}", "用它替换 {other} 的发布已被自动回滚。{why}"]
  do: ["Fix it before starting the rollout again.", "修复后再重新发布。"]
