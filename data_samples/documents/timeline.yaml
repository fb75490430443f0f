# What the demo makes of these invented samples. Every number is days before the day that the demo is set up.
modified:
  README.md: 120
  archive/queue-outage.md: 400
  archive/旧版对账方案.md: 300
  notes/checkout-latency.md: 5
  notes/support-handover.txt: 18
  notes/库存周会.md: 2
  runbooks/payments.html: 25
  specs/export.docx: 16
  specs/refunds-v1.md: 70
  specs/refunds-v2.md: 12

# Days ago, author, file, message, and a tag if there is one.
commits:
  - [90, Platform Team, queue/broker.py, "feat(queue): move the order queue to a broker cluster", v1.1.0]
  - [58, Payments Team, payments/callback.py, "fix(payments): ignore a repeated callback (ORD-101)"]
  - [49, Platform Team, queue/broker.py, "perf(queue): send orders to the queue in batches"]
  - [43, Reporting Team, export/writer.py, "fix(export): 导出文件加上 BOM，避免中文乱码 (ORD-102)"]
  - [36, Release Manager, release/version.py, "chore: release 1.2.0", v1.2.0]
  - [31, Checkout Team, checkout/coupons.py, "fix(checkout): end a coupon at midnight local time (ORD-104)"]
  - [26, Payments Team, payments/channels.py, "feat(payments): add a standby payment channel"]
  - [22, Checkout Team, checkout/metrics.py, "feat(checkout): record latency by region"]
  - [19, Reporting Team, export/api.py, "feat(export)!: remove the XML export format"]
  - [16, Payments Team, refunds/items.py, "test(refunds): cover coupons shared between items"]
  - [12, Checkout Team, checkout/prices.py, "perf(checkout): cache prices for 15 minutes (ORD-112)"]
  - [10, Payments Team, refunds/items.py, "feat(refunds): refund single items of an order (ORD-107)"]
  - [8, Release Manager, release/version.py, "chore: release 1.3.0", v1.3.0]
  - [5, Checkout Team, checkout/metrics.py, "feat(checkout): alert when the cache hit rate falls under 80%"]
  - [3.5, Warehouse Team, inventory/stock.py, "fix(inventory): 库存扣减改为预占模式 (ORD-118)"]
  - [2.5, Payments Team, refunds/mail.py, "fix(refunds): show the coupon's share in the e-mail (ORD-120)"]
  - [1.2, Payments Team, payments/channels.py, "fix(payments): raise the standby channel's limit (ORD-123)"]
  - [0.4, Reporting Team, export/writer.py, "feat(export): write large exports in the background"]

# Saved as specs/export.docx.
export: |
  # Order export

  An export holds at most 200,000 orders, and its download link lasts 24 hours.

  ## Formats

  CSV and xlsx are offered. Phone numbers are masked unless the user has the finance role.
