package release_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/infra/oauth/oauthtest"
	"plaza/internal/infra/payment/paymenttest"
	"plaza/internal/infra/picture/picturetest"
	"plaza/internal/infra/video/videotest"
)

// timeToPay outlasts an upgrade, and is over before the members' access tokens are.
const timeToPay = 10 * time.Minute

// community is a site that is being filled for a fixture.
// The tests of older fixtures rely on what it has, so only add to it.
type community struct {
	*apptest.Site
	memory

	t                       *testing.T
	ada, amy, bob, lin, tom *apptest.Client // an admin, a seller and three members
	camping                 apptest.Post
	photos                  int
}

func populate(t *testing.T, folder string) *community {
	stripe, github := paymenttest.Start(t), oauthtest.GitHub(t)
	site := apptest.Start(t, inFolder(folder), apptest.WithStripe(stripe), func(c *apptest.Config) {
		c.GitHub = config.ProviderSettings{
			ClientID: oauthtest.ClientID, ClientSecret: oauthtest.ClientSecret, URL: github.URL,
		}
	})
	c := &community{Site: site, t: t, memory: memory{Tokens: map[string]apptest.Tokens{}, Files: map[string]string{}}}
	c.join(github)
	c.write()
	c.talk()
	c.sell(stripe)
	c.shorten()
	c.arrange()
	c.shareUnlisted()
	c.discuss()
	c.teach()
	c.ship()
	c.raffle()
	c.addPage()
	c.makeAPIKey()
	c.moderate()
	c.Drain()

	// Damaged keeps the site from draining its outbox when it stops. The tests of the fixture check the counts instead.
	c.Restart(apptest.WithoutWorkers, apptest.Damaged)
	c.subscribe(stripe)
	c.moveIn()
	c.mailOut()
	c.callWebhook()
	c.welcome()
	c.rescue()
	c.backUp()
	c.Clock.Advance(time.Minute) // the hot rankings come due
	c.Drain()
	c.lin.Follow(c.tom) // its event is left for the next version
	for i, a := range c.Answers {
		c.Answers[i].Body = ask(t, site, c.Tokens[a.As], a.Path, c.Files)
	}
	c.At = c.Clock.Now().UTC()
	return c
}

// remember notes requests, whose answers are taken once the site is full.
func (c *community) remember(as *apptest.Client, paths ...string) {
	for _, path := range paths {
		c.Answers = append(c.Answers, answer{As: as.Name, Path: path})
	}
}

// signUp goes through the API, so that the password has a real hash.
func (c *community) signUp(name, email string) *apptest.Client {
	member := c.Visitor()
	member.Name = name
	member.ID = apptest.As[apptest.User](member.Do("POST", "/accounts", JSON{
		"username": name, "email": email, "password": password,
	}).Want(201)).ID
	return member.WithTokens(apptest.As[apptest.Tokens](
		member.Do("POST", "/auth/login", JSON{"login": name, "password": password}).Want(200)))
}

func (c *community) upload(member *apptest.Client, purpose string, content []byte) apptest.Media {
	u := member.Announce(purpose, len(content))
	u.Upload.URL = local(u.Upload.URL)
	member.Transfer(u, content).Want(200)
	m := member.Await(apptest.As[apptest.Media](member.Confirm(u).Want(200)))
	apptest.Equal(c.t, "state", m.State, "ready")
	return m
}

func (c *community) photo(member *apptest.Client) apptest.Media {
	c.photos++ // so that no two files are alike
	return c.upload(member, "image", picturetest.JPEG(c.t, 60+c.photos, 40, 1))
}

func (c *community) join(github *oauthtest.Provider) {
	c.ada, c.amy = c.Admin("ada"), c.Seller("amy")
	c.bob, c.lin, c.tom = c.signUp("bob", "bob@example.com"), c.signUp("小林",
		"lin@example.com"), c.signUp("tom", "tom@example.com")
	for _, member := range []*apptest.Client{c.ada, c.amy, c.bob, c.lin, c.tom} {
		c.Tokens[member.Name] = member.Tokens
		c.remember(member, "/me")
	}
	c.amy.Do("PATCH", "/me", JSON{"display_name": "Amy 艾米", "bio": "Pots and tents", "language": "zh"}).Want(200)
	c.upload(c.amy, "avatar", picturetest.PNG(c.t, picturetest.Quarters(40, 40)))
	form := url.Values{"login": {"amy"}, "password": {apptest.Password}}
	c.Cookie, _, _ = strings.Cut(c.Visitor().At("POST", "/signin", form).Want(303).Header.Get("Set-Cookie"), ";")
	c.Visitor().Do("POST", "/auth/codes", JSON{"purpose": "reset", "to": "bob@example.com"}).Want(204)

	c.TOTPSecret = apptest.As[struct{ Secret string }](
		c.tom.Do("POST", "/me/totp", JSON{"password": password}).Want(200)).Secret
	code, err := totp.GenerateCode(c.TOTPSecret, c.Clock.Now())
	must(c.t, err)
	c.RecoveryCode = apptest.As[map[string][]string](
		c.tom.Do("POST", "/me/totp/enable", JSON{"totp": code}).Want(200))["recovery_codes"][0]

	github.Be(oauthtest.Person{ID: 7, Login: "octo"}, oauthtest.None)
	browser := c.Visitor().Browser()
	there := strings.TrimPrefix(browser.Do("POST", "/auth/github", url.Values{}).Want(200).Header.Get("Refresh"),
		"0; url=")
	browser.Get(local(browser.Get(there).Want(302).Header.Get("Location"))).Want(303)

	c.bob.Follow(c.amy)
	c.lin.Follow(c.amy)
	c.amy.Follow(c.bob)
	c.tom.Block(c.bob)
	c.remember(c.tom, "/me/security", "/me/blocks")
	c.remember(c.bob, "/users/amy", "/users/amy/followers", "/users/amy/following", "/users/octo")
}

func (c *community) write() {
	body := "# 清单\n\n带上**帐篷**，@bob 见。\n\n![tent](" + local(c.photo(c.amy).URL) +
		")\n\n```go\nfmt.Println(\"hi\")\n```\n"
	c.camping = c.amy.Publish("周末露营", JSON{
		"body": body, "tags": []string{"户外", "Gear"}, "section": "tech", "cover_id": c.photo(c.amy).ID,
		"client_key": "once",
	})
	c.amy.Edit(c.camping, JSON{"summary": "Two nights out"})
	c.amy.Put(c.camping.Path() + "/pin")
	clip := c.upload(c.amy, "video", apptest.File(c.t, videotest.Phone(c.t, 64, 64, 0.5)))
	video := c.amy.Publish("A short clip", JSON{"body": "Opening the kiln.", "media_ids": []string{clip.ID}})
	circle := c.amy.Publish("For followers", JSON{"visibility": "followers", "media_ids": []string{c.photo(c.amy).ID}})
	diary, draft := c.amy.Publish("A diary", JSON{"visibility": "private"}), c.amy.Publish("Unfinished",
		JSON{"draft": true})
	c.amy.Delete(c.amy.Publish("Deleted").Path())
	c.bob.Import(apptest.Entry("From my blog", "Moved here."))

	c.bob.Put(c.camping.Path() + "/like")
	c.lin.Put(c.camping.Path() + "/like")
	c.bob.Put(video.Path() + "/bookmark")
	c.bob.Read(c.camping)
	must(c.t, c.Feeds.SaveHistory(c.t.Context()))
	c.bob.Do("PATCH", "/me/feed-settings", JSON{"share_likes": false}).Want(200)

	c.remember(c.Visitor(), "/posts", "/posts?tag=gear", c.camping.Path(), video.Path())
	c.remember(c.Visitor(), "/posts?cursor="+*apptest.Page[any](c.Visitor(), "/posts?limit=1", nil).Next)
	c.remember(c.amy, diary.Path(), draft.Path(), "/me/drafts")
	c.remember(c.bob, circle.Path(), "/feed/following", "/me/likes", "/me/bookmarks", "/me/history",
		"/me/feed-settings")
}

func (c *community) talk() {
	first, withdrawn := c.bob.Comment(c.camping, "Count me *in*"), c.bob.Comment(c.camping, "Never mind")
	c.amy.Reply(first, "好的 @小林")
	c.lin.Reply(withdrawn, "Why?")
	c.bob.Delete(withdrawn.Path())
	c.amy.Put(first.Path() + "/like")
	c.remember(c.amy, c.camping.Path()+"/comments", c.camping.Path()+"/comments?parent_id="+first.ID)

	c.bob.Say(c.amy, "Is there room? 🏕")
	c.amy.Share(c.bob, c.camping)
	c.amy.Do("PUT", "/me/message-settings", JSON{"allow": "following"}).Want(200)
	c.amy.Do("PATCH", "/me/notification-settings", JSON{"mention": false}).Want(200)
	c.remember(c.bob, "/conversations", "/conversations/amy/messages", "/notifications")
	c.remember(c.amy, "/me/message-settings", "/me/notification-settings", "/notifications")
}

func (c *community) sell(stripe *paymenttest.Stripe) {
	mugs := c.amy.Sell(2, JSON{
		"title": "Mugs", "description": "Thrown **by hand**", "codes": []string{"MUG-1", "MUG-2"},
		"delivery":     "Collect it at the studio",
		"instructions": "Scan to pay", "payment_qr_id": c.photo(c.amy).ID, "pay_within_seconds": timeToPay.Seconds(),
	})
	paid := c.amy.Act(c.lin.Buy(mugs), "mark-paid")
	c.HeldOrder = c.bob.Buy(mugs).Path()
	c.ada.Put(mugs.Path() + "/waiting-list")
	later := c.amy.Sell(5, JSON{"title": "Bowls", "starts_at": c.Clock.Now().AddDate(0, 1, 0)})
	c.bob.Put(later.Path() + "/reminder")

	c.ada.Put("/admin/users/amy/stripe")
	byCard := c.bob.Buy(c.amy.Sell(1, JSON{"payment": "stripe"}))
	stripe.Pay(c.bob.Checkout(byCard))
	for _, event := range stripe.Events() {
		c.Hook(event).Want(200)
	}
	for deadline := time.Now().Add(time.Minute); c.bob.Order(byCard).State != "paid"; time.Sleep(
		20 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatal("the payment did not arrive")
		}
	}

	c.remember(c.amy, mugs.Path(), mugs.Path()+"/orders", "/users/amy/drops", "/users/amy/takings")
	c.remember(c.lin, paid.Path())
	c.remember(c.bob, c.HeldOrder, byCard.Path(), later.Path()+"/me")
	c.remember(c.ada, mugs.Path()+"/me")
}

func (c *community) shorten() {
	open := c.amy.Shorten("https://example.com/open", JSON{"code": "open", "title": "Open", "tags": []string{"shop"}})
	c.amy.Shorten("https://example.com/locked", JSON{"code": "locked", "password": password})
	c.Click(c.amy.Shorten("https://example.com/spent", JSON{"code": "spent", "max_clicks": 1})).Want(302)
	c.Click(open).Want(302)
	c.Click(open).Want(302)
	apptest.Equal(c.t, "clicks", c.amy.Stats(open).Clicks, 2)
	c.remember(c.amy, "/links", open.Path()+"/stats")
}

func (c *community) moderate() {
	spammer := c.signUp("spammer", "spammer@example.com")
	spam := spammer.Publish("Buy now")
	c.bob.Do("POST", "/reports", JSON{"target_type": "post", "target_id": spam.ID, "reason": "Spam"}).Want(201)
	c.bob.Do("POST", "/reports", JSON{"target_type": "user", "target_id": c.lin.ID, "reason": "Too cheerful"}).Want(201)
	c.ada.Do("POST", "/admin/content/"+spam.ID+"/decision", JSON{"action": "remove", "reason": "Spam"}).Want(204)
	c.ada.Do("PUT", "/admin/users/spammer/ban", JSON{"reason": "Spam"}).Want(204)
	c.ada.Do("POST", "/admin/rules", JSON{"kind": "word", "pattern": "pills"}).Want(201)
	c.ada.Do("PUT", "/admin/sections", JSON{"slug": "clay", "name_en": "Clay", "name_zh": "陶艺"}).Want(204)
	c.ada.Do("PATCH", "/admin/site", JSON{
		"name": "Old Plaza", "about": "Since *then*", "logo_id": c.photo(c.ada).ID, "sign_up": "invitation",
	}).Want(200)
	c.Invitation = apptest.As[struct{ Code string }](
		c.ada.Do("POST", "/admin/invitations", JSON{"uses": 2, "days": 7}).Want(201)).Code
	c.remember(c.Visitor(), "/site", "/sections")
	c.remember(c.ada, "/admin/reports", "/admin/reports?handled=true", "/admin/log", "/admin/rules",
		"/admin/invitations", "/admin/users")
}
