package demo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/money"
	"plaza/internal/core/postal"
	"plaza/internal/feature/drop"
	"plaza/internal/infra/captcha"
)

const saleLasts = 30 * 24 * time.Hour

type sampleDrop struct {
	Seller, Title, Description   string
	Instructions, Delivery, Mode string
	Series                       string // the title of the course that it sells
	File                         string // the folder in content/files that it delivers
	Landscape                    int
	Gallery                      []int
	Stock, Price                 int64
	Variants                     []drop.Variant
	Wave                         *drop.Wave // comes in three days
	MaxPerBuyer                  int64      `yaml:"max_per_buyer"`
	Postage                      postal.Rates
	StartsInHours                int `yaml:"starts_in_hours"`
	Endless, Ended               bool
	Buyers, Shipped              []string // the buyers of a draw enter it
}

func (f *filler) sell(ctx context.Context) error {
	drops, err := readList[sampleDrop]("drops.yaml")
	if err != nil {
		return err
	}
	// The clock moves with each action, so it is read once, to keep the drops in their order.
	hour := f.Clock.Now().Truncate(time.Hour)
	for _, d := range drops {
		if err := f.runSale(ctx, d, hour); err != nil {
			return fmt.Errorf("%q: %w", d.Title, err)
		}
	}
	return f.Settle(ctx)
}

func (f *filler) runSale(ctx context.Context, d sampleDrop, hour time.Time) error {
	offer, err := f.offer(ctx, d, hour)
	if err != nil {
		return err
	}
	made, err := f.Drops.Create(ctx, f.as(d.Seller), offer, nil)
	if err != nil {
		return err
	}
	for i, username := range d.Buyers {
		choice := drop.Choice{Variant: made.Variants[i%len(made.Variants)].ID}
		if made.Mode == drop.Draw {
			err = f.Drops.Enter(ctx, f.as(username), made.ID, choice, captcha.Proof{})
		} else {
			err = f.buy(ctx, d, made, username, choice)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", username, err)
		}
	}
	if d.Ended {
		_, err = f.Drops.End(ctx, f.as(d.Seller), made.ID)
	}
	return err
}

func (f *filler) offer(ctx context.Context, d sampleDrop, hour time.Time) (o drop.Offer, err error) {
	o = drop.NewOffer()
	o.Title, o.Description, o.Instructions, o.Delivery = d.Title, d.Description, d.Instructions, d.Delivery
	o.Mode, o.MaxPerBuyer = cmp.Or(d.Mode, o.Mode), cmp.Or(d.MaxPerBuyer, o.MaxPerBuyer)
	o.Shipping, o.Postage, o.Variants = len(d.Postage) > 0, d.Postage, d.Variants
	o.Price, o.Payment = money.Money{Amount: d.Price, Currency: "CNY"}, drop.Manual
	if d.Price == 0 {
		o.Payment = drop.Free
	}
	if d.Stock > 0 {
		o.Variants = []drop.Variant{{Units: d.Stock}}
	}
	o.StartsAt = hour.Add(time.Duration(d.StartsInHours) * time.Hour)
	if !d.Endless {
		o.EndsAt = o.StartsAt.Add(saleLasts)
	}
	if d.Wave != nil {
		o.Waves = []drop.Wave{{At: o.StartsAt.AddDate(0, 0, 3), Variant: d.Wave.Variant, Units: d.Wave.Units}}
	}
	o.SeriesID = f.series[d.Series]
	if d.File != "" {
		o.FileID, err = f.uploadFile(ctx, d.Seller, d.File)
		if err != nil {
			return o, err
		}
	}
	for _, n := range d.Gallery {
		picture, err := f.cover(ctx, d.Seller, n)
		if err != nil {
			return o, err
		}
		o.Gallery = append(o.Gallery, picture)
	}
	o.CoverID, err = f.cover(ctx, d.Seller, d.Landscape)
	return o, err
}

// buy orders. In a drop that ships, the order is paid too, and so waits at its seller's desk.
func (f *filler) buy(ctx context.Context, d sampleDrop, made *drop.Drop, username string, choice drop.Choice) error {
	buyer, seller := f.as(username), f.as(d.Seller)
	if made.Shipping {
		_, err := f.Addresses.Save(ctx, buyer, postal.Address{
			Name: username, Phone: "0571 0000 0000", Country: "CN", Region: "浙江省", City: "杭州市", Line1: "示例路 1 号",
		})
		if err != nil {
			return err
		}
	}
	pass, err := f.Drops.Pass(ctx, buyer, made.ID, captcha.Proof{})
	if err != nil {
		return err
	}
	order, _, err := f.Drops.Buy(ctx, buyer, made.ID, drop.Request{Choice: choice, Pass: pass})
	if err != nil || !made.Shipping {
		return err
	}
	_, err = f.Drops.MarkPaid(ctx, seller, order.ID)
	if err != nil || !slices.Contains(d.Shipped, username) {
		return err
	}
	_, err = f.Drops.Ship(ctx, seller, order.ID, "Sample Post", "SP0000000001")
	return err
}
