package demo

import (
	"context"
	"fmt"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/sheet"
	"plaza/internal/feature/link"
	"plaza/internal/feature/subscription"
	"plaza/internal/feature/tier"
)

const (
	day = 24 * time.Hour
	// growingDays is how long ago the sample audiences began to grow: so recently that no month has run out.
	growingDays = 21
)

type sampleAudience struct {
	Creator, Tier, Description, Instructions string
	Price                                    int64
	Payers                                   []string // the last one's payment waits to be confirmed
	Subscribers                              int
	Links                                    []sampleLink
}

type sampleLink struct {
	Title, URL string
	Clicks     int
}

// gather gives creators their tiers, payers, subscribers and links, each spread over the past weeks.
func (f *filler) gather(ctx context.Context) error {
	audiences, err := readList[sampleAudience]("audiences.yaml")
	if err != nil {
		return err
	}
	for _, a := range audiences {
		for _, step := range []func(context.Context, sampleAudience) error{f.charge, f.subscribe, f.shorten} {
			if err := step(ctx, a); err != nil {
				return fmt.Errorf("the audience of %s: %w", a.Creator, err)
			}
		}
	}
	return nil
}

// at returns a sample member's viewer, with the clock some days back.
func (f *filler) at(daysAgo int, username string) access.Viewer {
	f.Clock.set(time.Duration(daysAgo)*day + time.Hour)
	return f.viewers[username]
}

func (f *filler) charge(ctx context.Context, a sampleAudience) error {
	made, err := f.Tiers.Create(ctx, f.as(a.Creator), tier.Tier{
		Terms: tier.Terms{Name: a.Tier, Description: a.Description, Instructions: a.Instructions},
		Price: money.Money{Amount: a.Price, Currency: "CNY"}, Period: tier.Month, Payment: tier.Manual,
	})
	if err != nil {
		return err
	}
	last := len(a.Payers) - 1
	for i, username := range a.Payers {
		payer := f.at(growingDays*(last-i)/last, username)
		sub, _, err := f.Subscriptions.Subscribe(ctx, payer, made.ID)
		if err != nil {
			return err
		}
		if _, err := f.Subscriptions.Claim(ctx, payer, sub.ID, ""); err != nil {
			return err
		}
		if i < last {
			_, err := f.Subscriptions.MarkPaid(ctx, f.viewers[a.Creator], sub.ID, subscription.Seen{})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// subscribe adds a few addresses every third day.
func (f *filler) subscribe(ctx context.Context, a sampleAudience) error {
	added := 0
	for daysAgo := growingDays; daysAgo >= 0; daysAgo -= 3 {
		rows := []string{"email"}
		for ; added < a.Subscribers*(growingDays+3-daysAgo)/(growingDays+3); added++ {
			rows = append(rows, fmt.Sprintf("reader%d@example.com", added+1))
		}
		file := []byte(strings.Join(rows, "\n"))
		if _, err := f.Newsletters.Import(ctx, f.at(daysAgo, a.Creator), file, sheet.ImportOptions{}); err != nil {
			return err
		}
	}
	return nil
}

func (f *filler) shorten(ctx context.Context, a sampleAudience) error {
	for _, l := range a.Links {
		owner := f.at(growingDays, a.Creator)
		made, _, err := f.Links.Shorten(ctx, owner, link.Settings{URL: l.URL, Title: l.Title}, "", "")
		if err != nil {
			return err
		}
		for i := range l.Clicks {
			f.at(i*i%growingDays, a.Creator)
			visit := link.Visit{UserAgent: sampleBrowser, Referrer: sampleReferrers[i%len(sampleReferrers)]}
			if _, err := f.Links.Follow(ctx, made.Code, &visit); err != nil {
				return err
			}
		}
	}
	return f.Links.SaveClicks(ctx)
}

// mail sends a post to its author's subscribers, which in the demo saves the mails in the data folder.
func (f *filler) mail(ctx context.Context, author string, post id.ID) error {
	if _, err := f.Newsletters.Send(ctx, f.viewers[author], post, nil); err != nil {
		return fmt.Errorf("mail it: %w", err)
	}
	return f.Settle(ctx)
}
