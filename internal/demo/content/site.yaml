# The site's own words. Its admin changes them under Site settings.

tagline: "Small things, written down · 把小事写下来"
about: |
  A sample community, whose members are made up. They write about code, dinner and long walks, in English and Chinese.

  这是一个示例社区，成员都是虚构的。大家用中文和英文写代码、晚饭和远足。
rules: |
  1. Answer the post, and be kind to the person. 就事论事，待人友善。
  2. Share only what is yours to share. 只分享你有权分享的内容。
  3. Report what breaks these rules, and leave the rest to the staff. 看到违规请举报，其余交给管理员。
page:
  title: "Tour · 导览"
  slug: tour
  body: |
    | To see · 想看 | Go to · 请到 |
    |---|---|
    | Formulas, footnotes and a series · 公式、脚注和系列 | [ines](/u/ines) |
    | A paid post, a tier and a newsletter · 付费文章、会员和邮件订阅 | [Zoë](/u/Zoë) |
    | Sizes, draws, a file and a course · 尺码、抽签、文件和课程 | [Drops · 限量发售](/drops) |
    | Questions and their answers · 提问与回答 | [Forum · 论坛](/sections) |
    | Short videos · 短视频 | [Videos · 视频](/videos) |
    | Readers and income, once you are `demo` · 以 `demo` 登录后看读者和收入 | [Studio · 创作中心](/studio) |
    | Short links · 短链接 | [Links · 链接](/links) |
    | The API and its keys · API 与密钥 | [Developers · 开发者](/developers) |

    The admin's link, which the server printed as it started, opens reports, backups, webhooks and Site settings.
    There you can turn this community into a publication with a front page.

    服务器启动时会打印一条管理员链接。用它可以查看举报、备份、Webhook 和站点设置，也可以把社区改成带首页的刊物。
