package newsletter_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
	"plaza/internal/infra/video/videotest"
)

func TestPaidTextGoesOnlyToThoseWhoPayAtThatMoment(t *testing.T) {
	t.Parallel()
	p := start(t)
	gold, silver := p.amy.AddTier("Gold"), p.amy.AddTier("Silver")
	p.amy.AddSubscribers("stranger@example.com", "IMPORTED@example.com", "unconfirmed@example.com")
	payer, imported, unconfirmed := p.reader("payer", "mail"), p.Member("imported"), p.Member("unconfirmed")
	lapsed, banned := p.reader("lapsed", "mail"), p.reader("banned", "mail")
	p.reader("free", "mail")
	p.Verify(imported)
	for _, member := range []*apptest.Client{payer, imported, unconfirmed, lapsed, banned} {
		p.Entitle(member, gold, time.Hour)
	}
	p.Entitle(p.reader("silver", "mail"), silver, time.Hour)
	p.Exec("UPDATE members SET email_verified = FALSE WHERE id = $1", unconfirmed.ID)
	p.Exec("UPDATE members SET banned_until = 9e15 WHERE id = $1", banned.ID)
	series := p.amy.StartSeries("Course")
	p.GrantSeries(p.reader("buyer", "mail"), series)
	post := p.amy.Publish("Paid", object{
		"visibility": "paid", "tier_id": gold.ID, "body": "Opening <!-- my note -->\n\n<!--paywall-->\n\nSecret",
		"series_id": series.ID,
	})
	p.amy.MailPost(post)
	p.Entitle(lapsed, gold, 0)
	p.Drain()

	for name, pays := range map[string]bool{
		"payer": true, "imported": true, "stranger": false, "unconfirmed": false, "lapsed": false, "banned": false,
		"free": false, "silver": false, "buyer": true,
	} {
		m := p.inbox.One(name + "@example.com")
		for _, part := range []string{m.Text, m.HTML} {
			got := []bool{}
			for _, words := range []string{"Opening", "my note", "Secret", "Read the rest"} {
				got = append(got, strings.Contains(part, words))
			}
			apptest.Are(t, "what "+name+" reads", got, true, false, pays, !pays)
		}
	}
}

func TestAMailNeedsNothingButItselfAndLastingAddresses(t *testing.T) {
	t.Parallel()
	p := start(t)
	gold := p.amy.AddTier("Gold")
	p.Entitle(p.reader("bob", "mail"), gold, time.Hour)
	free := p.amy.Upload("image", picturetest.PNG(t, picturetest.Quarters(40, 30)))
	paid := p.amy.Upload("image", picturetest.PNG(t, picturetest.Quarters(30, 40)))
	p.mail(`<b>Light</b> & "shade"`, object{
		"visibility": "paid",
		"body": "![Prism](/media/" + free.ID + ")\n\n<!--paywall-->\n\n![Rainbow](/media/" + paid.ID + ")\n\n" +
			"## Why\n\n[About](/about) $a<b$ ~~not~~[^1]\n\n$$E=mc^2$$\n\n```go\nif a {\n\tb()\n}\n```\n\n" +
			"| A | B |\n|---|---|\n| 1 | 2 |\n\n- [x] Done\n  1. One\n\n> Quoted\n\n[^1]: A note.",
	})
	m := p.inbox.One("bob@example.com")
	apptest.Equal(t, "the subject", m.Subject, `<b>Light</b> & "shade"`)
	for _, absent := range []string{"<math", "<input", "class=", "<style", "pass=", "<b>Light"} {
		apptest.Contains(t, m.HTML, absent, false)
	}
	for _, address := range regexp.MustCompile(`(?:href|src)="([^"]*)"`).FindAllStringSubmatch(m.HTML, -1) {
		apptest.Equal(t, address[1]+" is whole", strings.HasPrefix(address[1], p.URL+"/"), true)
	}
	pictures := regexp.MustCompile(`<img [^>]*src="([^"]*)"`).FindAllStringSubmatch(m.HTML, -1)
	apptest.Equal(t, "pictures", len(pictures), 1)
	p.Clock.Advance(7 * 24 * time.Hour)
	p.Visitor().At("GET", pictures[0][1], nil).Want(http.StatusOK)

	for _, part := range []string{
		"[Picture: Rainbow] <", "## Why\n", "About <" + p.URL + "/about> a<b ~~not~~[1]", "\nE=mc^2\n",
		"    if a {\n    \tb()\n    }", "A | B\n1 | 2", "- ☑ Done\n  1. One", "> Quoted", "1. A note.",
	} {
		apptest.Contains(t, m.Text, part, true)
	}
}

func TestAVideoIsMailedAsItsStillAndALink(t *testing.T) {
	t.Parallel()
	clip := apptest.File(t, videotest.Phone(t, 90, 160, 1))
	p := start(t, apptest.WithWorkers)
	p.amy.AddSubscribers("li@example.com")
	video := p.amy.Await(p.amy.Upload("video", clip))
	post := p.mail("A clip", object{"media_ids": []string{video.ID}})
	m := p.inbox.One("li@example.com")
	apptest.Contains(t, m.Text, "▶ Watch the video <"+p.URL+"/p/"+post.ID, true)
	apptest.Contains(t, m.HTML, `<img src="`+p.URL+"/media/"+video.ID, true)
	apptest.Contains(t, m.HTML, ".mp4", false)
}

func TestALongPostIsCutAtABlockBelowGmailsLimit(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.amy.AddSubscribers("li@example.com")
	for _, paragraph := range []string{"Some words, and more. END", "这是很长的一段话。END", "[a](/b) `c=d` END"} {
		p.mail(strings.Repeat("长", 100), object{"body": strings.Repeat(paragraph+"\n\n", 5000)})
		m := p.inbox.One("li@example.com")
		apptest.Equal(t, "it fits, grown by half", len(m.HTML)*3/2 < 100_000 && len(m.HTML) > 50_000, true)
		apptest.Equal(t, "it ends with a whole paragraph",
			regexp.MustCompile(`END</p>\s*</div>`).MatchString(m.HTML), true)
		apptest.Equal(t, "it leads to the rest", regexp.MustCompile("Read the rest|阅读全文").MatchString(m.HTML), true)
		apptest.Contains(t, m.HTML, m.Link(), true)
	}
}

func TestEachSubscriberGetsTheirOwnLanguage(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.Visitor().Do("POST", "/users/amy/subscribers", object{"email": "li@example.com", "language": "zh"})
	p.Drain()
	confirmation := p.inbox.One("li@example.com")
	apptest.Equal(t, "the confirmation", confirmation.Subject, "确认订阅 amy")
	p.Visitor().Browser().Do("POST", confirmation.Link(), nil).Want(http.StatusOK)
	p.reader("bob", "mail").Do("PATCH", "/me", object{"language": "en"}).Want(http.StatusOK)
	p.mail("News")
	apptest.Contains(t, p.inbox.One("li@example.com").HTML, ">退订<", true)
	apptest.Contains(t, p.inbox.One("bob@example.com").HTML, ">Unsubscribe<", true)
}
