// Package auth is signing up and in, and the pages that protect an account.
package auth

import (
	"plaza/internal/feature/account"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/subscription"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Accounts      *account.Service
	Drops         *drop.Service
	Policy        *policy.Service
	Subscriptions *subscription.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /signin", server.Anyone, visitorsOnly(a.signInPage))
	router.Handle("POST /signin", server.Anyone, a.signIn)
	router.Handle("GET /signup", server.Anyone, visitorsOnly(a.signUpPage))
	router.Handle("POST /signup", server.Anyone, a.signUp)
	router.Handle("GET "+correctionPath, server.Anyone, visitorsOnly(a.correctionPage))
	router.Handle("POST "+correctionPath, server.Anyone, a.correctEmail)
	router.Handle("GET "+secondStepPath, server.Anyone, visitorsOnly(a.resumeSecondStep))
	router.Handle("GET /activate", server.Anyone, a.activationPage)
	router.Handle("POST /activate", server.Anyone, a.activate)
	router.HandleSignOut("POST /signout", a.signOut)
	router.Handle("GET /setup", server.Anyone, a.setupPage)
	router.Handle("POST /setup", server.Anyone, a.setUp)

	// Each purpose has two steps: a code is asked for, and then typed in.
	for purpose, confirm := range map[string]ui.Handler{
		account.ForSignUp: a.signUpByCode, account.ForSignIn: a.signInByCode,
		account.ForReset: a.resetPassword, account.ForContact: a.changeContact,
	} {
		path, who := codePath(purpose), server.Anyone
		ask := func(r *ui.Request) error { return a.askCode(r, purpose, nil) }
		resume := func(r *ui.Request) error { return a.resumeCode(r, purpose) }
		switch purpose {
		case account.ForContact:
			who = server.Members
		case account.ForSignUp, account.ForSignIn: // a member too may have forgotten their password
			ask = visitorsOnly(func(r *ui.Request, _ error) error { return a.askCode(r, purpose, nil) })
		}
		router.Handle("GET "+path, who, ask)
		router.Handle("POST "+path, who, func(r *ui.Request) error { return a.sendCode(r, purpose) })
		router.Handle("GET "+path+"/confirm", who, resume)
		router.Handle("POST "+path+"/confirm", who, confirm)
	}

	router.Handle("POST /auth/{name}", server.Anyone, a.signInByOAuth)
	router.Handle("GET /auth/{name}/callback", server.Anyone, a.finishOAuth)
	router.Handle("GET /settings/providers/{name}", server.Members, func(r *ui.Request) error {
		return a.providerPage(r, nil)
	})
	router.Handle("POST /settings/providers/{name}", server.Members, func(r *ui.Request) error {
		return a.beginOAuth(r, account.OAuthIntent{Link: true, Password: r.Form.Get("password")}, a.providerPage)
	})
	router.Handle("POST /settings/providers/{name}/unlink", server.Members, func(r *ui.Request) error {
		return a.backToSecurity(r, a.Accounts.Unlink(r.Ctx, r.Client(), r.PathValue("name")), "unlinked")
	})

	router.Handle("GET /settings/security", server.Members, func(r *ui.Request) error { return a.securityPage(r, nil) })
	router.Handle("GET /settings/password", server.Members, func(r *ui.Request) error {
		return a.showSecurity(r, nil, passwordPage)
	})
	router.Handle("POST /settings/password", server.Members, a.changePassword)
	router.Handle("GET /settings/two-step", server.Members, func(r *ui.Request) error {
		return a.showSecurity(r, nil, twoStepPage)
	})
	router.Handle("POST /settings/two-step", server.Members, a.beginTwoStep)
	router.Handle("POST /settings/two-step/on", server.Members, a.enableTwoStep)
	router.Handle("POST /settings/two-step/off", server.Members, a.disableTwoStep)
	router.Handle("POST /settings/devices/{id}/signout", server.Members, a.signOutDevice)
	router.Handle("GET "+account.APIKeysPath, server.Members, func(r *ui.Request) error {
		return a.showAPIKeys(r, nil)
	})
	router.Handle("POST "+account.APIKeysPath, server.Members, a.createAPIKey)
	router.Handle("POST "+account.APIKeysPath+"/{id}/revoke", server.Members, a.revokeAPIKey)
	router.Handle("GET /settings/delete", server.Members, func(r *ui.Request) error {
		return a.showDeletion(r, nil)
	})
	router.HandleSignOut("POST /settings/delete", a.deleteAccount)
	router.Handle("GET /reset", server.Anyone, func(r *ui.Request) error {
		return a.resetLinkPage(r, r.Query("token"), nil)
	})
	router.Handle("POST /reset", server.Anyone, a.resetByLink)
}
