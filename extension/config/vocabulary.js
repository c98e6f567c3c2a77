/* exported VOCABULARY */

/** What comment sections say, and what their authors call their parts, in English and Chinese. */
const VOCABULARY = (() => {
  /** @param {string[]} alternatives */
  const anyOf = (...alternatives) => new RegExp(alternatives.join("|"));
  /** Matches whole words in an element's names, which are lower case and split at case changes. @param {string} list */
  const words = (list) => new RegExp(`(?<![a-z])(?:${list.replaceAll(" ", "|")})(?![a-z])`);
  const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
  const MONTH = `(?:${MONTHS.join("|")})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?`;
  const UNIT = "(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|w(?:ee)?k|mo(?:nth)?|y(?:ea)?r|decade)s?";

  return {
    /** What short texts say. Patterns without the `i` flag, which is slow to compile, are for lower case. */
    text: {
      /** Compiling a pattern costs more than using it, so each is tried only on texts that hold one of its hints. */
      times: [
        {
          hints: [..."-/.:年"],
          pattern: anyOf(
            String.raw`\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d`,
            String.raw`\b\d\d?(?:[-/]\d\d?[-/]\d\d|\.\d\d?\.\d{4}|:\d\d\b)`,
            String.raw`^[01]?\d[-/][0-3]\d(?:$| |·)`,
          ),
        },
        { hints: MONTHS, pattern: anyOf(String.raw`\b${MONTH}[.,]?[ -]['’]?\d|\d(?:st|nd|rd|th)?[ -]${MONTH}\b`) },
        { hints: [" ago"], pattern: anyOf(String.raw`(?:${UNIT}|\d ?[smhdwy]|moments?)\.? ago\b`) },
        { hints: [..."smhdwy"], pattern: anyOf(String.raw`^(?:\d+ ?(?:${UNIT}|[hdwy])|just now)$`) },
        { hints: ["day"], pattern: /^(?:yester|to|mon|tues|wednes|thurs|fri|satur|sun)day(?:$| ?[·•|])/ },
        { hints: ["月"], pattern: /\d ?月 ?\d\d? ?[日号號]/ },
        {
          hints: ["前"],
          pattern: /[\d半一两兩几幾] ?(?:秒|分[钟鐘]?|[个個]?小[时時]|天|日|[周週]|星期|[个個]?月|年)[之以]?前/,
        },
        { hints: [..."刚剛天"], pattern: /^(?:刚刚|剛剛|[昨前今]天)(?:$| |·)/ },
      ],
      /** A line that says who posted and when, which may be long and punctuated. */
      byline: /^(?:posted|submitted|written|comment|answered) (?:by|on) |[发發][布佈表][于於]/,
      /** A time that shares its text with a name. */
      signed: /\bby \S|\S (?:said|says|wrote)\b|[^\s本][ ，]*(?:[发發]表[于於]|[说說][:：])/,
      /** A date on a user card, which is not when the comment was written. */
      membership: /^(?:join(?:ed| date)|regist(?:ered|ration)|member since|last (?:seen|visit|activ)|[注註][册冊])/,
      reply:
        /^\W*(?:reply(?: to (?!all|.*(?:topic|thread)).+| with quote)?|(?:log|sign) ?in to reply|(?:multi-?)?quote|report(?: post| abuse)?|flag|permalink|回[复覆復应應](?:ta|此楼|本楼)?|引[用言]|[举舉][报報]|[检檢][举舉]|只看[该該]作者)[\s\d()（）[\]↓»›]*$/,
      action:
        /^\W*(?:likes?|dislike|upvote|downvote|share|edit|delete|more|[点點]?[赞贊讚]同?|支持|反[对對]|[顶頂踩]|分享|收藏|[编編][辑輯]|[删刪]除|[评評][论論])[\s\d()（）[\]]*$/,
      floor: /^(?:# ?\d+|第? ?\d+ ?[楼樓#f]|b\d+|[楼樓]主|沙[发發]|板凳|地板)$/,
      commentHeading:
        /^(?!leave|add|post|write|recent|latest|发表|發表).{0,16}(?:comments?|responses?|replies|answers?|reviews|thoughts? on|discussion|[评評][论論]|留言|回[复覆復应應帖答]|跟[帖贴貼])/,
      /** The same with nothing else said, for headings that are not marked up as such. */
      bareHeading:
        /^(?:(?:all |reader |user |\d+ )?comments|(?:全部|所有|[网網]友|用[户戶])(?:[评評][论論]|留言|回[复覆應])|[评評][论論]列表)[\s\d()（）条條则則:：]*$/,
      detail: anyOf(
        String.raw`^\W*(?:ip ?(?:属地|屬地)|[来來]自|[发發][布佈表][于於]|最[后後][编編]|本帖最[后後]由|(?:last )?edited\b|joined\b|posts ?:)`,
        String.raw`^\W*(?:view |show |查看|展[开開]|共)?\s*\d+ ?(?:more )?(?:repl|comment|point|like|vote|post|[条條则則个個]?(?:回[复覆復]|[评評][论論]|[赞讚]))\S{0,4}$`,
      ),
      /** People speak to one another; summaries and table cells do not. */
      conversation: /\b(?:i|i'm|my|me|you|thanks?|lol|yes|yeah|agree)\b|[?!？！我你妳吧啊呢嗎吗呀哈]|[谢謝]/i,
      readMore: /^\W*(?:read more|continue reading|full story|[阅閱][读讀](?:全文|更多)|[详詳][细細情])\W*$/,
    },
    /** What classes, ids and test ids say. */
    name: {
      comment: anyOf(
        "comment(?!ary|ator)|repl(?:y|ies)|pinglun|liuyan|huifu|danm[au]k?u",
        words("cmts? cmnts? comm answers? reviews? responses? discussion chat floor guestbook").source,
      ),
      post: anyOf("post|message|thread|forum|topic", words("msg bbs tweet status conversation").source),
      body: anyOf("content|body|text|message|msg", words("txt cont con cnt md markdown cooked copy prose bd").source),
      author: anyOf(
        "author|user(?!-?(?:text|content|select|generated|comment|review|message|answer))|nick|poster|commenter|byline|sender|member|profile|creator",
        words("name uname fn vcard who by").source,
      ),
      avatar: anyOf("avatar|userpic|portrait|head-?(?:img|pic)", words("face avt").source),
      time: anyOf("timestamp|datetime|timeago|pubdate", words("time date ago created published").source),
      signature: anyOf("signature|(?:post|user)sign?(?![a-z])", words("sig sign").source),
      summary: words("summary abstract intro"),
      /** Parts of a comment that are not what its author says in it. */
      furniture: anyOf(
        "signature|toolbar|tooltip|dropdown|popover|popup|breadcrumb|reaction|badge|medal|editor|motto|tagline|blurb",
        words(
          "sig sign meta metadata actions? controls? tools? footer menu votes? voting likes? share stats? rank count location tags? edited form subject title btn button",
        ).source,
      ),
      /** Regions that hold excerpts and lists of other pages. */
      aside: anyOf(
        "sidebar|related|recommend|teaser|excerpt|testimonial|carousel|swiper|reference|footnote|pingback|trackback",
        words("aside refs? bib citation figcaption recent popular trending similar nav").source,
      ),
      /** Comments on other pages, as opposed to a side panel that holds this page's own. */
      digest: anyOf("recent|latest|popular|related|widget", words("top hot new last").source),
      mainColumn: anyOf("(?:and|with|no|has|layout)[-_]+sidebar", words("main layout page").source),
    },
    profileLink:
      /\/(?:u|users?|members?|people|profiles?|authors?|space|home|accounts?|persons?)(?:[/.?-]|$)|\/[@~][\w.-]+\/?$|[?&-](?:uid|user_?id|u|un)[=-]|showuser|viewprofile|action=profile/i,
  };
})();
