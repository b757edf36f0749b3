package auth

import (
	"net/url"
	"strconv"

	"plaza/internal/core/fault"
	"plaza/internal/feature/account"
	"plaza/internal/server/web/ui"
)

// keyLives are the choices of how long a new key works, in days. 0 is for ever.
var keyLives = []int64{30, 90, 365, 0}

func (a Area) showAPIKeys(r *ui.Request, refusal error) error {
	keys, err := a.Accounts.APIKeys(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	form := r.NewForm(refusal)
	if refusal == nil {
		form.Values = url.Values{"scopes": {"read"}, "key_days": {strconv.FormatInt(keyLives[1], 10)}}
	}
	return r.RenderForm(form, apiKeysPage(r.View(), keys, form))
}

// createAPIKey answers with the key itself, and not with a redirect. A double click or a reload gets that page again.
func (a Area) createAPIKey(r *ui.Request) error {
	wanted := account.APIKeyForm{Name: r.Form.Get("key_name"), Scopes: r.Form["scopes"]}
	if days := r.Int("key_days"); days != 0 {
		wanted.ExpiresAt = new(r.Now().AddDate(0, 0, int(days)))
	}
	key, err := a.Accounts.CreateAPIKey(r.Ctx, r.Client(), wanted)
	if refusal := fault.From(err); refusal.Field == "name" {
		err = refusal.On("key_name")
	}
	if err != nil {
		return a.showAPIKeys(r, err)
	}
	r.View().Here = account.APIKeysPath
	return r.Render(newAPIKeyPage(r.View(), key))
}

func (a Area) revokeAPIKey(r *ui.Request) error {
	if err := a.Accounts.RevokeAPIKey(r.Ctx, r.Client(), r.ID()); err != nil {
		return err
	}
	return r.Redirect(account.APIKeysPath, "key_revoked")
}
