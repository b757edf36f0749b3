package account

import (
	"cmp"
	"context"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/mail"
)

// noticeLife is how long a notice is worth sending.
const noticeLife = 3 * 24 * time.Hour

// Words is a text in English and in Chinese.
type Words [2]string

// Notice is a letter before its language is known.
type Notice struct {
	Subject Words
	Lines   []Words
	Button  Words
	Path    string // where the button leads, from the site's root

	code string
}

// Mail sends a member a notice, if they have an address that is known to be theirs.
func (s *Service) Mail(ctx context.Context, tx *db.Tx, member id.ID, n Notice) error {
	row, err := store.New(tx).Row(ctx, member)
	if err != nil || !row.EmailVerified {
		return db.OrAbsent(err, nil)
	}
	return s.send(ctx, tx, row.Email.String, row.Language, n, noticeLife)
}

func (s *Service) send(ctx context.Context, tx *db.Tx, to, language string, n Notice, life time.Duration) error {
	name, err := s.policy.NameIn(ctx, tx)
	if err != nil {
		return err
	}
	in := map[string]int{"zh": 1}[language]
	letter := mail.Letter{To: to, Site: name, Language: cmp.Or(language, "en"), Subject: n.Subject[in], Code: n.code, Button: n.Button[in]}
	for _, line := range n.Lines {
		letter.Lines = append(letter.Lines, line[in])
	}
	if n.Path != "" {
		letter.URL = s.opts.BaseURL + n.Path
	}
	return s.opts.Mail.Queue(ctx, tx, letter, life)
}

var notYou = Words{"If that was not you, ignore this message.", "如果这不是你本人的操作，请忽略这条消息。"}

func activationNotice(token string) Notice {
	return Notice{
		Subject: Words{"Activate your account", "激活你的账号"}, Button: Words{"Activate", "激活账号"}, Path: "/activate?token=" + token,
		Lines: []Words{{"Welcome! Open this link within a day to finish signing up.", "欢迎！请在一天内打开下面的链接，完成注册。"}, notYou},
	}
}

func codeNotice(purpose, code string) Notice {
	what := map[string]Words{
		ForSignUp: {"sign up", "注册"}, ForSignIn: {"sign in", "登录"}, ForReset: {"reset your password", "重置密码"}, ForContact: {"confirm this address", "确认这个联系方式"},
	}[purpose]
	return Notice{
		Subject: Words{"Your code to " + what[0], what[1] + "验证码"}, code: code,
		Lines: []Words{{"Use this code to " + what[0] + " within 10 minutes. Give it to nobody.", "请在 10 分钟内使用这个验证码" + what[1] + "，不要告诉任何人。"}, notYou},
	}
}

var (
	knownNotice = Notice{
		Subject: Words{"You have an account already", "你已经有账号了"}, Button: Words{"Sign in", "去登录"}, Path: "/signin",
		Lines: []Words{{"Someone asked to use this address for another account. It belongs to yours, so sign in instead.", "有人想把这个联系方式用于另一个账号。它已经属于你的账号，请直接登录。"}, notYou},
	}
	approvedNotice = Notice{
		Subject: Words{"Your account is approved", "你的账号已通过审核"}, Button: Words{"Sign in", "去登录"}, Path: "/signin",
		Lines: []Words{{"You can sign in now.", "现在可以登录了。"}},
	}
	changedNotice = Notice{
		Subject: Words{"The way you sign in has changed", "你的登录方式有变动"}, Button: Words{"See what changed", "查看变动"}, Path: "/settings/security",
		Lines: []Words{{
			"Your password, address or second step was changed. If that was not you, reset your password now.",
			"你的密码、联系方式或两步验证被更改了。如果不是你本人的操作，请立即重置密码。",
		}},
	}
)
