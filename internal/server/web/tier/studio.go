package tier

import (
	"errors"
	"net/url"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/feature/tier"
	"plaza/internal/server/web/ui"
)

const studioPath = "/studio/tiers"

// editing is what a tier's form shows besides its fields.
type editing struct {
	tier        *tier.Tier // nil for a new one
	others      []*tier.Tier
	stripe      bool            // is among the ways to pay
	differences []ui.Difference // from the saved tier, if the form is stale
}

func (a Area) listOwn(r *ui.Request) error {
	all, err := a.Tiers.By(r.Ctx, r.Viewer.ID)
	if err != nil {
		return err
	}
	return r.Render(listPage(r.View(), all))
}

func (a Area) showNew(r *ui.Request, refusal error) (err error) {
	if refusal == nil && !r.Viewer.Role.Sells() {
		return r.Redirect(studioPath, "")
	}
	var e editing
	e.stripe, err = a.Tiers.MayUseStripe(r.Ctx, r.Viewer.ID)
	if err != nil {
		return err
	}
	form := newForm(r, refusal)
	if refusal == nil {
		form.Values = url.Values{
			"period": {string(tier.Month)}, "payment": {tier.Manual}, "currency": {r.Language().T("tier.currency")},
		}
		if e.stripe {
			form.Set("payment", tier.Stripe)
		}
	}
	return a.showForm(r, form, e)
}

func (a Area) showEdit(r *ui.Request, refusal error) error {
	t, err := a.Tiers.Own(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	form, e := newForm(r, refusal), editing{tier: t}
	switch {
	case refusal == nil:
		form.Values = valuesOf(t)
	case errors.Is(refusal, fault.ErrStale): // saving again replaces what the table shows
		e.differences = ui.Compare([]string{"tier_name", "description", "instructions"}, valuesOf(t), r.Form)
		form.Problem = r.Language().T("tier.conflict")
		r.Form.Set("version", ui.Number(t.Version))
	}
	return a.showForm(r, form, e)
}

func (a Area) showForm(r *ui.Request, form ui.Form, e editing) error {
	all, err := a.Tiers.By(r.Ctx, r.Viewer.ID)
	if err != nil {
		return err
	}
	for _, other := range all {
		if e.tier == nil || other.ID != e.tier.ID {
			e.others = append(e.others, other)
		}
	}
	return r.RenderForm(form, formPage(r.View(), form, e))
}

// newForm moves a refusal of the name to the field that has it here.
func newForm(r *ui.Request, refusal error) ui.Form {
	if refusal != nil && fault.From(refusal).Field == "name" {
		refusal = fault.From(refusal).On("tier_name")
	}
	return r.NewForm(refusal)
}

func valuesOf(t *tier.Tier) url.Values {
	values := url.Values{
		"version": {ui.Number(t.Version)}, "tier_name": {t.Name}, "description": {t.Description},
		"instructions": {t.Instructions},
	}
	if t.PaymentQRID != 0 {
		values.Set("payment_qr_id", t.PaymentQRID.String())
	}
	if t.Closed {
		values.Set("closed", "1")
	}
	for _, other := range t.Includes {
		values.Add("includes", other.String())
	}
	return values
}

func readTerms(r *ui.Request) (t tier.Terms, err error) {
	t = tier.Terms{
		Name: r.Form.Get("tier_name"), Description: r.Form.Get("description"),
		Instructions: r.Form.Get("instructions"), Closed: r.Form.Has("closed"),
	}
	t.PaymentQRID, err = id.ParseOptional("payment_qr_id", r.Form.Get("payment_qr_id"))
	if err != nil {
		return t, err
	}
	t.Includes, err = id.ParseAll("includes", r.Form["includes"])
	return t, err
}

func (a Area) create(r *ui.Request) (err error) {
	t := tier.Tier{Period: tier.Period(r.Form.Get("period")), Payment: r.Form.Get("payment")}
	t.Terms, err = readTerms(r)
	if err != nil {
		return a.showNew(r, err)
	}
	t.Price, err = money.Parse("price", r.Form.Get("price"), r.Form.Get("currency"))
	if err != nil {
		return a.showNew(r, err)
	}
	if _, err := a.Tiers.Create(r.Ctx, r.Viewer, t); err != nil {
		return a.showNew(r, err)
	}
	return r.Redirect(studioPath, "saved")
}

func (a Area) save(r *ui.Request) error {
	terms, err := readTerms(r)
	if err != nil {
		return a.showEdit(r, err)
	}
	_, err = a.Tiers.Edit(r.Ctx, r.Viewer, r.ID(), r.Int("version"), func(t *tier.Terms) { *t = terms })
	if err != nil {
		return a.showEdit(r, err)
	}
	return r.Redirect(studioPath, "saved")
}
