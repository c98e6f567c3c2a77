/* exported SITE_RULES */

/**
 * Where a site or a forum engine keeps its comment bodies.
 * @typedef {object} SiteRule
 * @property {string} name
 * @property {string[]} [hosts] Domains, with their subdomains. An engine's rule has none and applies everywhere.
 * @property {string[]} [bodies] Selectors. `host >>> selector` steps into the shadow root of `host`.
 * @property {[string, string]} [between] Markers around each comment, where no element wraps it.
 * @property {string} [rows] Whole comments, where the body has no stable name: the generic finder looks for it in them.
 * @property {string} [omit] Selects the parts of a body that are not its author's words.
 */

/** @type {SiteRule[]} */
const SITE_RULES = [
  {
    name: "YouTube",
    hosts: ["youtube.com"],
    bodies: [
      "ytd-comment-view-model #content-text",
      "ytd-comment-renderer #content-text",
      "yt-live-chat-text-message-renderer #message",
      "yt-live-chat-paid-message-renderer #message",
    ],
  },
  {
    name: "Reddit",
    hosts: ["reddit.com"],
    bodies: ['shreddit-comment > [slot="comment"]', ".comment > .entry .usertext-body > .md"],
  },
  { name: "Hacker News", hosts: ["news.ycombinator.com"], bodies: [".commtext"], omit: ".reply" },
  {
    name: "X",
    hosts: ["x.com", "twitter.com"],
    bodies: ['article[data-testid="tweet"] [data-testid="tweetText"]'],
  },
  {
    name: "GitHub",
    hosts: ["github.com"],
    bodies: ['[data-testid="markdown-body"]', ".comment-body.markdown-body:not(.js-preview-body)"],
    omit: ".email-quoted-reply, .email-hidden-reply",
  },
  {
    name: "Stack Exchange",
    hosts: [
      "stackoverflow.com",
      "stackexchange.com",
      "superuser.com",
      "serverfault.com",
      "askubuntu.com",
      "mathoverflow.net",
      "stackapps.com",
    ],
    bodies: [".comment-copy"],
  },
  { name: "Disqus", hosts: ["disqus.com"], bodies: [".post-message"] },
  { name: "Twitch", hosts: ["twitch.tv"], bodies: ['[data-a-target="chat-line-message-body"]'] },
  { name: "PTT", hosts: ["ptt.cc"], bodies: [".push > .push-content"] },
  { name: "Dcard", hosts: ["dcard.tw"], rows: 'div[id^="comment-"]' },
  {
    name: "Bahamut",
    hosts: ["gamer.com.tw"],
    bodies: [".c-article__content", ".reply-content__article .comment_content"],
  },
  {
    name: "Bilibili",
    hosts: ["bilibili.com"],
    bodies: [
      "bili-comment-renderer >>> bili-rich-text >>> #contents",
      "bili-comment-reply-renderer >>> bili-rich-text >>> #contents",
    ],
  },
  { name: "Weibo", hosts: ["weibo.com"], bodies: [":is(.con1, .con2) > .text > span:last-of-type"] },
  { name: "Zhihu", hosts: ["zhihu.com"], bodies: [".CommentContent", ".RichContent-inner .RichText"] },
  {
    name: "Tieba",
    hosts: ["tieba.baidu.com"],
    bodies: [".pb-comment-item .pb-rich-text", ".pb-lzl-item", ".d_post_content", ".lzl_content_main"],
  },
  { name: "Douban", hosts: ["douban.com"], bodies: [".comment-content > .short", ".comment-content > .full"] },
  { name: "V2EX", hosts: ["v2ex.com"], bodies: [".reply_content"] },

  {
    name: "MediaWiki talk pages",
    between: ["[data-mw-comment-start]", "[data-mw-comment-end]"],
    omit: 'dl, [class*="ext-discussiontools-init-"], a[href*="/User:"], a[href*="/User_talk:"]',
  },
  {
    name: "WordPress",
    // Some themes give this class to the whole comment, and those are left to the generic finder.
    bodies: [
      "li.comment .comment-content:not(.pingback *, .trackback *, .recent-comments *, .widget_recent_comments *, " +
        ":has(.comment-author, .comment-meta))",
    ],
    omit: ".reply, .comment-awaiting-moderation, .author, .name, .fn, .date, .comment-date, .comment-metadata",
  },
  { name: "Discourse", bodies: [".topic-post .cooked"], omit: ".onebox, .lightbox-wrapper .meta" },
  { name: "XenForo", bodies: [".message-body .bbWrapper"], omit: ".bbCodeBlock--unfurl" },
  { name: "Flarum", bodies: [".CommentPost .Post-body"] },
  { name: "Discuz", bodies: ["td.t_f"], omit: ".pstatus, .aimg_tip, .attach_nopermission" },
  { name: "phpBB", bodies: ['.post .postbody [id^="post_content"] > .content', ".post .postbody > .content"] },
  {
    name: "vBulletin",
    bodies: [".js-post__content-text", '[id^="post_message_"] > .postcontent', 'td > div[id^="post_message_"]'],
    omit: ".bbcode_container, div:has(> .smallfont + table)",
  },
  { name: "NodeBB", bodies: ['[component="post"] [component="post/content"]'] },
  { name: "Invision Community", bodies: ['[data-role="commentContent"]'], omit: "[data-excludequote]" },
  { name: "Simple Machines", bodies: ['.post > .inner[id^="msg_"]'], omit: ".codeheader" },
  { name: "MyBB", bodies: ['.post_body[id^="pid_"]'] },
  { name: "Vanilla", bodies: [":is(.ItemComment, .ItemDiscussion) .Item-Body > .Message"], omit: ".Quote, .js-embed" },
];
