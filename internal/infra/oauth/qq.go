package oauth

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
)

// QQ is QQ Connect, which has no PKCE and gives no email address.
type QQ Client

func (q QQ) at(path string) string { return cmp.Or(q.URL, "https://graph.qq.com") + path }

// Address implements Provider.
func (q QQ) Address(_ context.Context, a Attempt) (string, error) {
	query := url.Values{
		"response_type": {"code"}, "client_id": {q.ID}, "redirect_uri": {a.ReturnURL}, "state": {a.State},
		"scope": {"get_user_info"},
	}
	return q.at("/oauth2.0/authorize?") + query.Encode(), nil
}

// Identify implements Provider.
func (q QQ) Identify(ctx context.Context, a Attempt, code string) (Identity, error) {
	token, err := q.call(ctx, "/oauth2.0/token", url.Values{
		"grant_type": {"authorization_code"}, "client_id": {q.ID}, "client_secret": {q.Secret}, "code": {code},
		"redirect_uri": {a.ReturnURL},
	})
	if err != nil {
		return Identity{}, err
	}
	me, err := q.call(ctx, "/oauth2.0/me", url.Values{"access_token": token["access_token"]})
	if err != nil {
		return Identity{}, err
	}
	if me.Get("client_id") != q.ID || me.Get("openid") == "" {
		return Identity{}, errors.New("QQ named no user of this site")
	}
	user, err := q.call(ctx, "/user/get_user_info", url.Values{
		"access_token": token["access_token"], "oauth_consumer_key": {q.ID}, "openid": me["openid"],
	})
	if err != nil {
		return Identity{}, err
	}
	return Identity{Subject: me.Get("openid"), Login: user.Get("nickname"), Name: user.Get("nickname")}, nil
}

// call reads JSON, JSONP or a form, whichever QQ chooses. Its errors come with status 200.
func (q QQ) call(ctx context.Context, path string, query url.Values) (fields url.Values, err error) {
	query.Set("fmt", "json")
	body, err := get(ctx, q.at(path), query, "")
	if err != nil {
		return nil, err
	}
	if start := bytes.IndexByte(body, '{'); start < 0 {
		fields, err = url.ParseQuery(string(bytes.TrimSpace(body)))
	} else {
		var object map[string]any
		decoder := json.NewDecoder(bytes.NewReader(body[start:]))
		decoder.UseNumber()
		fields, err = url.Values{}, decoder.Decode(&object)
		for name, value := range object {
			if value != nil {
				fields.Set(name, fmt.Sprint(value))
			}
		}
	}
	failure := cmp.Or(fields.Get("error"), fields.Get("ret"), fields.Get("code"), "0")
	if err != nil || failure != "0" {
		return nil, fmt.Errorf("QQ's %s failed with the code %s", path, failure)
	}
	return fields, nil
}
