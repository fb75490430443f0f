# Adds to the built-in lists and replaces the built-in numbers. An entry that starts with "-" takes a built-in one out.
claims:
  endorsement: [品牌方直发, brand approved]
allowed_hosts: []
