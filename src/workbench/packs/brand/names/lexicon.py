"""What counts as an ordinary word, and which words say that a text is about goods."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import Any

from workbench.packs.brand.names.folding import skeleton

#: Uses in the word list's corpus from which an English word is an everyday one. Famous brands stay below it.
_EVERYDAY_ENGLISH = 2000
_EVERYDAY_CHINESE = 100
# The segmenter's dictionary tags these as names, or lacks them.
_EVERYDAY_NAMES = frozenset(["美的", "长城", "白象", "红旗", "大宝", "长安", "爱买", "光明", "金龙", "白猫", "大心"])
_WINDOW = 6


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _any_of(text: str) -> re.Pattern[str]:
    return re.compile("|".join(sorted(text.split(), key=len, reverse=True)))


_IMITATION = "同款 高仿 精仿 复刻 原单 尾单 尾货 平替 山寨 纯原 a货 莆田 代工 replica fake dupe knockoff inspired"
_TRADE = (
    "官方 官网 旗舰 专卖 专柜 门店 正品 正版 品牌 授权 代理 代购 联名 原装 原厂 加盟 集团 公司 客服 售后 会员 新品发布"
)
_GOODS = """手机 平板 电脑 笔记本 耳机 手表 手环 充电 数据线 电池 电视 音箱 音响 相机 路由 键盘 鼠标 显示器
    保护壳 钢化膜
    空调 冰箱 洗衣机 电饭煲 风扇 热水器 净化器 扫地机 吹风机 剃须刀 电器 家电 汽车 电动车 自行车 轮胎 鞋 靴 卫衣 外套
    夹克 t恤 羽绒服 冲锋衣 运动 短袖 男装 女装 童装 背包 包包 女包 男包 钱包 箱包 皮带 腰带 眼镜 墨镜 香水 口红
    面膜 面霜 精华 珠宝 项链
    手镯 积木 玩具 便利店 超市 银行 快递 酒店 优惠券 代金券 兑换券 礼品卡 咖啡 奶茶 奶粉 方便面 白酒 啤酒 保温杯
    裤 衬衫 内衣 帽 袜 球拍 行李箱 洗发水 洗衣液 牙膏 牙刷 纸尿裤 防晒霜 粉底 床垫 无人机 打印机 吸尘器 微波炉"""
_FOODS = "酒 茶 奶 酱 饮料 矿泉水 凉茶 饼干 薯片 巧克力 零食 月饼 火腿 食用油"

#: Says that a thing copies a brand.
IMITATION = _any_of(_IMITATION)
IMITATION_WORDS = frozenset(skeleton(word + end) for word in _IMITATION.split() if word.isascii() for end in ("", "s"))
#: Says that the word before it is a maker or a shop, not a fruit or a family.
GOODS = _any_of(f"{_IMITATION} {_TRADE} {_GOODS}")
#: The same, for a name that is no food itself, as 苹果 in 苹果酒 is.
GOODS_OR_FOODS = _any_of(f"{_IMITATION} {_TRADE} {_GOODS} {_FOODS}")
#: Says so of the word after it.
TRADE = _any_of(f"{_IMITATION} {_TRADE} 适用 兼容 适配")

#: What sellers and phishers glue to a name: "nikeoutlet".
SHOP_WORDS = _words(
    """shop shops store stores outlet outlets sale sales official mall online vip club deal deals cheap discount buy
    shoes bags watch watches replica fake style login secure support service account verify pay app china usa my the"""
)
#: Initials that mean something else in a title.
COMMON_INITIALS = _words(
    """ml kg cm mm km mg oz lb xl xs xxl xxxl hd pc tv cd dj dc ac ai ar vr bb cc pu pp pe pd qc gb tb mb hz kw ck jk
    ts ss ps ns gt rgb usb led lcd diy ins pvc abs tpu ccd cpu gps nfc app vip spf dha bbq ktv ddr ssd hdmi yyds ddd"""
)
#: Characters so frequent on their own that one standing where a brand's should be is chance.
FUNCTION_CHARACTERS = frozenset(
    "的了是在和与有我你他她它们这那就都也还很太不没又再才会要能可去来到给把被让吃点个一二两三几些之得地着过吧吗呢啦比但而或及里上下大小多少好新送买加带款装"
)


@cache
def _english() -> dict[str, int]:
    from spellchecker import SpellChecker

    return SpellChecker(language="en").word_frequency.dictionary


def is_english(word: str) -> bool:
    return word in _english()


def is_everyday_english(word: str) -> bool:
    return _english().get(word, 0) >= _EVERYDAY_ENGLISH


@cache
def everyday_skeletons() -> frozenset[str]:
    return frozenset(skeleton(word) for word, uses in _english().items() if uses >= _EVERYDAY_ENGLISH)


@cache
def _segmenter() -> Any:
    """Its dictionary takes a third of a second to load."""
    import rjieba

    return rjieba


def is_chinese_word(word: str) -> bool:
    return bool(_segmenter().has_word(word))


@lru_cache(maxsize=4096)
def is_everyday_chinese(word: str) -> bool:
    """Whether a short name is also a common word, as 苹果 is and 华为 is not."""
    if word in _EVERYDAY_NAMES or len(word) == 1:
        return True
    if len(word) > 2 or not is_chinese_word(word):
        return False
    proper = _segmenter().tag(word)[0][1].startswith(("nr", "nz", "nt"))
    return not proper and _segmenter().suggest_freq(word) >= _EVERYDAY_CHINESE


def words_over(folded: str, start: int, end: int) -> list[tuple[int, int]]:
    """The spans of the dictionary words, of two characters or more, that overlap a span."""
    left = max(0, start - _WINDOW)
    tokens = _segmenter().tokenize(folded[left : end + _WINDOW], "default", False)
    spans = ((left + begin, left + stop) for word, begin, stop in tokens if len(word) > 1 and not word.isascii())
    return [(begin, stop) for begin, stop in spans if begin < end and stop > start]
