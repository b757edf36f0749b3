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
    - [Formulas, footnotes and a series · 公式、脚注和系列](/u/ines/series)
    - [A paid post, a tier and a newsletter · 付费文章、会员和邮件订阅](/u/Zoë)
    - [Drops with sizes, draws, a file and a course · 尺码、抽签、文件和课程](/drops)
    - [Questions and their answers · 提问与回答](/sections)
    - [Short videos · 短视频](/videos)
    - [Readers and income · 读者和收入](/studio)
    - [Short links · 短链接](/links)
    - [The API and its keys · API 与密钥](/developers)

    Every sample member has the password that the server printed. Sign in as `demo` to look around, and as `Zoë` to
    confirm payments. The admin's link, printed with it, opens reports, backups, webhooks and Site settings. To see a
    publication's front page, choose that kind of site under Access and features, with `ines` as its author.

    所有示例成员的密码都是服务器启动时打印的那个。用 `demo` 登录可以四处看看，用 `Zoë` 登录可以确认收款。同时打印的管理员链接可以查看举报、备份、Webhook 和站点设置。想看刊物的首页，请在“权限与功能”里选择刊物，并把作者设为 `ines`。
