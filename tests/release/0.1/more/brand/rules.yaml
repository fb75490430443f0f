allowed_hosts: [shop.example]
