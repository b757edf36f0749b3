package demo

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/money"
	"plaza/internal/feature/drop"
	"plaza/internal/infra/captcha"
)

const saleLasts = 30 * 24 * time.Hour

type sampleDrop struct {
	Seller, Title, Description string
	Instructions, Delivery     string
	Landscape                  int
	Stock, Price               int64
	StartsInHours              int `yaml:"starts_in_hours"`
	Buyers                     []string
}

func (f *filler) sell(ctx context.Context) error {
	drops, err := readList[sampleDrop]("drops.yaml")
	if err != nil {
		return err
	}
	for _, d := range drops {
		if err := f.offer(ctx, d); err != nil {
			return fmt.Errorf("%q: %w", d.Title, err)
		}
	}
	return nil
}

func (f *filler) offer(ctx context.Context, d sampleDrop) error {
	seller := f.as(d.Seller)
	cover, err := f.cover(ctx, d.Seller, d.Landscape)
	if err != nil {
		return err
	}
	start := f.Clock.Now().Truncate(time.Hour).Add(time.Duration(d.StartsInHours) * time.Hour)
	terms := drop.Terms{
		Title: d.Title, Description: d.Description, CoverID: cover, StartsAt: start, EndsAt: start.Add(saleLasts),
		Price: money.Money{Amount: d.Price, Currency: "CNY"}, Payment: drop.Manual, PayWithin: drop.DefaultPayWithin,
		Mode: drop.Rush, MaxPerBuyer: 1, Variants: []drop.Variant{{Units: d.Stock}},
	}
	if d.Price == 0 {
		terms.Payment = drop.Free
	}
	made, err := f.Drops.Create(ctx, seller,
		drop.Offer{Terms: terms, Secrets: drop.Secrets{Instructions: d.Instructions, Delivery: d.Delivery}},
		nil)
	if err != nil {
		return err
	}
	for _, username := range d.Buyers {
		buyer := f.as(username)
		pass, err := f.Drops.Pass(ctx, buyer, made.ID, captcha.Proof{})
		if err != nil {
			return err
		}
		if _, _, err := f.Drops.Buy(ctx, buyer, made.ID, drop.Request{Pass: pass, Note: ""}); err != nil {
			return err
		}
	}
	return nil
}
