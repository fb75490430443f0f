- tool: scan_text
  arguments: {text: "新款 Velm0ra 跑鞋", brands: [Velmora]}
  expect:
    total: {equals: 1}
    hits.0.kind: {equals: digits}
    hits.0.offset: {equals: 3}
  confirmed: 2026-12-26
- tool: scan_text
  arguments: {text: "A mountain bike and a pineapple", brands: [Nike, Apple]}
  expect:
    total: {equals: 0}
  confirmed: 2026-12-26
- tool: scan_texts
  arguments: {texts: ["凯斯瑞耳机", "纯棉毛巾"], brands: [凯斯锐]}
  expect:
    results.0.hits.0.kind: {equals: homophone}
    results.1.total: {equals: 0}
  confirmed: 2026-12-26
- tool: analyze_compliance
  arguments: {text: "维莫拉官方合作", seller: 潮鞋小铺}
  expect:
    compliant: {equals: false}
    violations.0.kind: {equals: endorsement}
  confirmed: 2026-12-26
- tool: analyze_compliance
  arguments: {text: "We are not an authorised dealer of Kestrix"}
  expect:
    compliant: {equals: true}
    excused.0.excuse: {equals: negated}
  confirmed: 2026-12-26
- tool: score_risk
  arguments: {text: "高仿维莫拉跑鞋 加微信", views: 12000}
  expect:
    level: {equals: high}
    score: {type: integer, min: 60, max: 110}
  confirmed: 2026-12-26
- tool: get_listing
  arguments: {listing: L-1042}
  expect:
    listing.seller: {equals: 潮鞋小铺}
  confirmed: 2026-12-26
- tool: collect_listings
  arguments: {limit: 1}
  expect:
    total: {type: integer, min: 1}
    problem_count: {equals: 0}
  confirmed: 2026-12-26
- tool: list_brands
  arguments: {}
  expect:
    total: {type: integer, min: 1}
  confirmed: 2026-12-26
