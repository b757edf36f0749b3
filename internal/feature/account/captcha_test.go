package account_test

import (
	"fmt"
	"image/png"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"plaza/internal/apptest"
)

type challenge struct {
	ID    string `json:"id"`
	Image string `json:"image_url"`
	Audio string `json:"audio_url"`
}

// solved adds a new captcha with its answer to a body.
func solved(site *apptest.Site, body apptest.JSON) apptest.JSON {
	c := apptest.As[challenge](site.Visitor().Get("/captcha").Want(200))
	body = maps.Clone(body)
	body["captcha_id"], body["captcha"] = c.ID, site.Captchas.Answer(c.ID)
	return body
}

func TestConcurrentUsesOfACaptchaLetOneInAndItComesBeforeThePassword(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	site.Restart(func(c *apptest.Config) { c.Captcha = "always" })
	visitor, right := site.Visitor(), apptest.JSON{"login": "amy", "password": apptest.Password}
	visitor.Do("POST", "/auth/login", right).Problem(403, "captcha_required")
	visitor.Do("POST", "/auth/login", apptest.JSON{"login": "amy", "password": "wrong"}).
		Problem(403, "captcha_required")
	visitor.Do("POST", "/accounts", apptest.JSON{
		"username": "bob", "email": "bob@example.com", "password": apptest.Password,
	}).Problem(403, "captcha_required")
	askCode(visitor, "reset", amysMail).Problem(403, "captcha_required")

	once := solved(site, right)
	apptest.Equal(t, "answers",
		apptest.Race(100, func(int) *apptest.Response { return visitor.Do("POST", "/auth/login", once) }),
		map[int]int{200: 1, 403: 99})
	guessed := solved(site, right)
	answer := guessed["captcha"]
	guessed["captcha"] = "x"
	visitor.Do("POST", "/auth/login", guessed).Problem(403, "captcha_wrong")
	guessed["captcha"] = answer
	visitor.Do("POST", "/auth/login", guessed).Problem(403, "captcha_wrong")
	late := solved(site, right)
	site.Clock.Advance(16 * time.Minute)
	visitor.Do("POST", "/auth/login", late).Problem(403, "captcha_wrong")

	c := apptest.As[challenge](visitor.Get("/captcha"))
	if _, err := png.Decode(strings.NewReader(visitor.At("GET", c.Image, nil).Want(200).Body)); err != nil {
		t.Error(err)
	}
	apptest.Equal(t, "audio", visitor.At("GET", c.Audio+"?lang=zh", nil).Want(200).Body[:4], "RIFF")
}

func TestACaptchaIsAskedOnlyOfAnAddressThatKeepsFailing(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits, func(c *apptest.Config) {
		c.Captcha, c.TrustedProxies = "auto", []string{"127.0.0.1"}
	})
	amy, guesser := site.Member("amy"), site.Visitor().WithHeader("X-Forwarded-For", "203.0.113.9")
	for i := range 12 {
		amy.SignIn()
		answer := guesser.Do("POST", "/auth/login", apptest.JSON{"login": fmt.Sprint("nobody", i), "password": "x"})
		if i < 10 {
			answer.Want(401)
		} else {
			answer.Problem(403, "captcha_required")
		}
	}
	guesser.Do("POST", "/auth/login", solved(site, apptest.JSON{"login": "amy", "password": apptest.Password})).
		Want(200)
}

func TestADropCanAskForACaptchaAndAVerifiedContact(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d, amy := site.Seller("sam").Sell(1, apptest.JSON{"captcha": true, "verified_only": true}), site.Member("amy")
	amy.Do("POST", d.Path()+"/pass", nil).Problem(403, "verified_only")
	site.Verify(amy)
	amy.Do("POST", d.Path()+"/pass", nil).Problem(403, "captcha_required")
	proof := solved(site, apptest.JSON{})
	amy.Do("POST", fmt.Sprint(d.Path(), "/pass?captcha_id=", proof["captcha_id"], "&captcha=", proof["captcha"]), nil).
		Want(200)
}

func TestTheSecondStepTakesEachCodeOnce(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor()
	other := amy.SignIn()
	amy.Do("POST", "/me/totp", apptest.JSON{"password": "not mine"}).Problem(422, "wrong_password")
	secret := apptest.As[struct{ Secret string }](amy.Do("POST", "/me/totp",
		apptest.JSON{"password": apptest.Password}).Want(200)).Secret
	now := func() string {
		code, err := totp.GenerateCode(secret, site.Clock.Now())
		apptest.Equal(t, "generate", err, nil)
		return code
	}
	amy.SignIn() // it is not on yet
	first := now()
	recovery := apptest.As[map[string][]string](amy.Do("POST", "/me/totp/enable", apptest.JSON{"totp": first}).
		Want(200))["recovery_codes"]
	other.Get("/me").Want(401)

	refusal := visitor.Do("POST", "/auth/login", apptest.JSON{"login": "amy", "password": apptest.Password})
	refusal.Problem(401, "totp_required")
	ticket := apptest.As[struct{ Ticket string }](refusal).Ticket
	with := func(code string) *apptest.Response {
		return visitor.Do("POST", "/auth/login", apptest.JSON{"ticket": ticket, "totp": code})
	}
	with("").Problem(401, "totp_required")
	with(first).Problem(422, "wrong_totp")
	site.Clock.Advance(time.Minute)
	for _, code := range []string{now(), strings.ToUpper(recovery[0])} {
		apptest.Equal(t, "answers", apptest.Race(6, func(int) *apptest.Response { return with(code) }),
			map[int]int{200: 1, 422: 5})
	}
	visitor.Do("POST", "/auth/login", apptest.JSON{
		"login": amysMail, "code": mailedCode(t, site, visitor, "sign_in", amysMail),
	}).Problem(401, "totp_required")
	site.Clock.Advance(9 * time.Minute)
	with(recovery[1]).Problem(401, "sign_in_expired")

	amy.Do("POST", "/me/totp/disable", apptest.JSON{"totp": recovery[0]}).Problem(422, "wrong_totp")
	amy.Do("POST", "/me/totp/disable", apptest.JSON{"totp": recovery[1]}).Want(204)
	amy.SignIn()
}

func TestDevicesCanBeSignedOutFromAfarAndLimitedToOne(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, admin := site.Member("amy"), site.Admin("ada")
	laptop := amy.WithHeader("User-Agent", apptest.Person).SignIn()
	devices := apptest.As[struct {
		Devices []struct {
			ID, Name string
			Current  bool
		}
	}](amy.Get("/me/security")).Devices
	apptest.Are[any](t, "devices", []any{len(devices), devices[0].Name, devices[0].Current, devices[1].Current}, 2,
		"Chrome desktop", false, true)
	admin.Do("DELETE", "/me/devices/"+devices[0].ID, nil).Want(404)
	socket := laptop.Listen()
	amy.Delete("/me/devices/" + devices[0].ID)
	laptop.Get("/me").Want(401)
	apptest.Equal(t, "close code", socket.Closed(), 1008)

	admin.Do("PATCH", "/admin/site", apptest.JSON{"one_device": true}).Want(200)
	amy.SignIn().Me()
	amy.Get("/me").Want(401)
}
