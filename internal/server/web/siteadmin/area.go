// Package siteadmin is the site's settings, which only admins see: its name and look, who reads and writes, its pages,
// sections and sellers.
package siteadmin

import (
	"plaza/internal/feature/account"
	"plaza/internal/feature/admin"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/feature/sitepage"
	"plaza/internal/feature/tier"
	"plaza/internal/feature/upkeep"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Accounts *account.Service
	Admin    *admin.Service
	Billing  *billing.Service
	Pages    *sitepage.Service
	Policy   *policy.Service
	Posts    *post.Service
	Tiers    *tier.Service
	Upkeep   *upkeep.Service
}

func (a Area) Mount(router *ui.Router) {
	for _, form := range []optionsForm{
		{ui.ChecklistPath, basicFields, a.showOverview, readBasics},
		{"/admin/site", generalFields, showGeneral, readGeneral},
		{"/admin/appearance", appearanceFields, showAppearance, readAppearance},
		{"/admin/access", accessFields, showAccess, a.readAccess},
		{pagesPath, menuFields, a.showPages, readMenu},
	} {
		router.Handle("GET "+form.path, server.Admins, func(r *ui.Request) error { return a.load(r, form) })
		router.HandleLarge("POST "+form.path, server.Admins, func(r *ui.Request) error { return a.save(r, form) })
	}
	router.Handle("POST /admin/featured/{id}", server.Admins, a.setFeatured)

	router.Handle("GET "+pagesPath+"/new", server.Admins, func(r *ui.Request) error { return newPage(r, nil) })
	router.HandleLarge("POST "+pagesPath+"/new", server.Admins, a.addPage)
	router.Handle("GET "+pagesPath+"/{id}", server.Admins, func(r *ui.Request) error { return a.editPage(r, nil) })
	router.HandleLarge("POST "+pagesPath+"/{id}", server.Admins, a.replacePage)
	router.Handle("GET "+pagesPath+"/{id}/delete", server.Admins, a.confirmDeletePage)
	router.Handle("POST "+pagesPath+"/{id}/delete", server.Admins, a.deletePage)

	router.Handle("GET "+sectionsPath, server.Admins, func(r *ui.Request) error { return a.sections(r, nil) })
	router.Handle("POST "+sectionsPath, server.Admins, a.putSection)
	router.Handle("POST "+sectionsPath+"/{slug}/delete", server.Admins, a.deleteSection)

	router.Handle("GET "+sellersPath, server.Admins, a.sellers)
	router.Handle("POST "+sellersPath+"/{name}/stripe", server.Admins, a.setStripe)

	router.Handle("GET /admin/jobs", server.Admins, a.jobs)
	router.Handle("POST /admin/jobs/retry", server.Admins, a.retryJobs)
}
