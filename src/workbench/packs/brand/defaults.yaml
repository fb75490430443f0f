# The built-in rules. A data folder's rules.yaml adds to these lists and replaces these numbers.
claims:
  endorsement:
    [官方合作, 官方授权, 官方认证, 官方指定, 官方旗舰店, 官方直营, 官方直供, 官方正品, 官方客服, 官方售后, 厂家直供, 厂家直销, 厂家授权,
     原厂直供, 原厂授权, 品牌直供, 品牌授权, 授权代理, 授权经销, 授权店, 授权专卖, 正品授权, 独家代理, 独家授权, 总代理, 一级代理, 特约经销,
     战略合作, 指定合作, 指定经销, authorised dealer, authorised reseller, authorised retailer, authorised distributor,
     authorised seller, authorised agent, authorised partner, authorised store, authorised service, authorised by,
     official partner, official store, official shop, official outlet, official dealer, official distributor,
     official reseller, official retailer, official support, officially licensed, officially endorsed,
     certified partner, certified reseller, exclusive distributor, factory direct, direct from the factory,
     direct from the manufacturer, endorsed by, in partnership with]
  counterfeit:
    [高仿, 精仿, 顶级复刻, 原版复刻, 一比一, A货, 原单, 尾单, 纯原, 莆田货, 剪标, "1:1", replica, knockoff, knock off, mirror quality,
     aaa quality, super clone, counterfeit]
allowed_contexts:
  news: [记者, 报道, 据悉, 新闻, 通报, 查获, 法院, 市场监管, 宣布, reported, reporter, according to, announced, police, seized, court, news]
  review: [测评, 评测, 开箱, 使用体验, 使用心得, 避坑, 鉴别, 辨别, 我买了, 买到了, review, unboxing, hands on, i bought, how to spot]
  training: [培训, 课程, 教程, 讲座, training, training course, online course, tutorial, workshop, webinar]
  compatible: [适用, 兼容, 适配, compatible with, fits, works with, replacement for, designed for]
selling:
  [包邮, 下单, 现货, 拍下, 秒杀, 批发, 货到付款, 加微信, 加v, 私聊, buy now, order now, free shipping, in stock, wholesale, dm me,
   whatsapp, add to cart]
urgent: [限时, 秒杀, 清仓, 直播, 最后一天, 仅限今天, flash sale, today only, last day, clearance, ends tonight, live now]
off_platform: [加微信, 加v, 私聊, 扫码, whatsapp, telegram, dm me]
weights:
  counterfeit: 45
  false_endorsement: 35
  lookalike_domain: 40
  disguised_name: 20
  logo_use: 20
  severity_cap: 70
  wide_reach: 20
  some_reach: 10
  recent: 5
  promotion: 5
  off_platform: 10
thresholds:
  high: 60
  medium: 30
  confident: 0.85
  wide_reach: 10000
  some_reach: 1000
  views_per_sale: 20
  recent_hours: 48
allowed_hosts: []
