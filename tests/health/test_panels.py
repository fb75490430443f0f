from tests.magics.conftest import shell  # noqa: F401

PROBE = {"tool": "total", "arguments": {"order": "A"}, "expect": {"total": 35.5}}


def test_the_magic_returns_a_checkup_whose_buttons_act(shop, shell):  # noqa: F811
    store = shop("total", "stock")
    store.write("probes.yaml", [PROBE])
    store.rot("total", scale={"total": 100})
    shell.user_ns["wb"] = store.wb
    panel = shell.run_line_magic("checkup", "--due").widget()
    assert "1 tool needs attention" in panel.static()
    panel.buttons["The probe is stale"].click()
    assert "shop.total is now green" in panel.static()
    panel.tool.value = "shop.stock"
    panel.buttons["The probe is stale"].click()
    assert "has no probe for shop.stock" in panel.message.value
    panel.buttons["Retire"].click()
    assert store.wb.rollouts().stage.tolist() == ["retired"]


def test_a_rollout_is_advanced_and_rolled_back_by_button(shop):
    rollout = shop("total", "total_copy").wb.replace("total", "total_copy")
    panel = rollout.widget()
    panel.buttons["Advance"].click()
    assert (rollout.stage, "evidence is thin" in panel.message.value) == ("5%", True)
    rollout._advance()
    panel.buttons["Advance"].click()
    assert (rollout.stage, "not advanced" in panel.message.value) == ("20%", True)
    panel.buttons["Roll back"].click()
    assert (rollout.stage, panel.buttons["Advance"].disabled) == ("rolled_back", True)
