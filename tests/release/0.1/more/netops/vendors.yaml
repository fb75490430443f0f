acme:
  like: cisco_ios
  aliases: [acme_os]
