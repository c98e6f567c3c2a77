/** Mail and messaging, where toxlens reads nothing until the user switches it on. */
const PRIVATE_SITES = {
  /** First labels of a host name: webmail at any provider, school or company. */
  subdomains: ["mail", "webmail", "email", "exmail", "owa", "outlook", "exchange", "zimbra", "roundcube", "mattermost"],

  /** Domains, with their subdomains. */
  domains: [
    // Mail
    "app.fastmail.com", "app.hey.com", "app.tuta.com", "gmx.com", "gmx.net", "icloud.com", "icloud.com.cn",
    "mail.com", "mail.10086.cn", "mail.126.com", "mail.163.com", "mail.aliyun.com", "mail.qq.com", "mail.ru",
    "mail.sina.com.cn", "mail.yahoo.com", "mail.yahoo.co.jp", "mail.yeah.net", "mail2000.com.tw", "mailbox.org",
    "posteo.de", "proton.me", "qiye.163.com", "qiye.aliyun.com", "superhuman.com",
    // Messaging
    "app.element.io", "app.wire.com", "chat.google.com", "chat.reddit.com", "chat.x.com", "dingtalk.com",
    "discord.com", "feishu.cn", "groupme.com", "larksuite.com", "meet.google.com", "message.bilibili.com",
    "messages.google.com", "messenger.com", "slack.com", "teams.cloud.microsoft", "teams.live.com",
    "teams.microsoft.com", "voice.google.com", "web.skype.com", "web.snapchat.com", "web.telegram.org",
    "web.threema.ch", "web.wechat.com", "web.whatsapp.com", "webex.com", "work.weixin.qq.com", "wx.qq.com",
    "wx2.qq.com", "zoom.us", "zulipchat.com",
  ],

  /** The private corners of public sites. Each has a switch of its own. */
  paths: [
    "bsky.app/messages", "dcard.tw/my/messages", "douban.com/doumail", "facebook.com/messages",
    "instagram.com/direct", "linkedin.com/messaging", "reddit.com/chat", "reddit.com/mail", "reddit.com/message",
    "snapchat.com/web", "threads.com/messages", "tiktok.com/messages", "twitter.com/messages", "weibo.com/chat",
    "x.com/i/chat", "x.com/messages", "zhihu.com/messages",
  ],
};
