// Package upkeep is the admins' pages about the server itself: its backups, and the doctor's findings.
package upkeep

import (
	"net/netip"
	"slices"
	"strings"

	"plaza/internal/feature/upkeep"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

const testMailPath = upkeep.DoctorPath + "/mail"

type Area struct {
	Upkeep *upkeep.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET "+upkeep.BackupsPath, server.Admins, a.backups)
	router.Handle("POST "+upkeep.BackupsPath, server.Admins, func(r *ui.Request) error {
		if err := a.Upkeep.BackUpNow(r.Ctx, r.Viewer); err != nil {
			return err
		}
		return r.Redirect(upkeep.BackupsPath, "backup_started")
	})
	router.Handle("GET "+upkeep.DoctorPath, server.Admins, a.doctor)
	router.Handle("POST "+testMailPath, server.Admins, a.sendTestMail)
}

func (a Area) backups(r *ui.Request) error {
	statuses, err := a.Upkeep.Backups(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	slices.Reverse(statuses) // the archives matter most
	return r.Render(backupsPage(r.View(), statuses))
}

// byUrgency is the order of findings on the page.
var byUrgency = []upkeep.Level{upkeep.Problem, upkeep.Advice, upkeep.OK}

func (a Area) doctor(r *ui.Request) error {
	findings, err := a.Upkeep.Examine(r.Ctx, r.Viewer, arrival(r))
	if err != nil {
		return err
	}
	slices.SortStableFunc(findings, func(a, b upkeep.Finding) int {
		return slices.Index(byUrgency, a.Level) - slices.Index(byUrgency, b.Level)
	})
	readiness, err := a.Upkeep.Readiness(r.Ctx)
	if err != nil {
		return err
	}
	return r.Render(doctorPage(r.View(), findings, readiness.SendsMail))
}

func arrival(r *ui.Request) upkeep.Request {
	peer, _ := netip.ParseAddrPort(r.HTTP.RemoteAddr) // the server listens on TCP alone
	hops := strings.Split(strings.Join(r.HTTP.Header.Values("X-Forwarded-For"), ","), ",")
	return upkeep.Request{
		BaseURL: r.BaseURL, Host: r.HTTP.Host, TLS: r.HTTP.TLS != nil, Peer: peer.Addr().Unmap().WithZone(""),
		ForwardedFor: strings.TrimSpace(hops[len(hops)-1]), ForwardedProto: r.HTTP.Header.Get("X-Forwarded-Proto"),
	}
}

func (a Area) sendTestMail(r *ui.Request) error {
	outcome, err := a.Upkeep.SendTestMail(r.Ctx, r.Viewer, r.Language())
	if err != nil {
		return err
	}
	if outcome.Level == upkeep.OK {
		return r.Redirect(upkeep.DoctorPath, "doctor_mail_sent")
	}
	v := r.View()
	v.Here = upkeep.DoctorPath
	return r.Render(doctorPage(v, []upkeep.Finding{outcome}, true))
}

func problems(findings []upkeep.Finding) (n int64) {
	for _, f := range findings {
		if f.Level == upkeep.Problem {
			n++
		}
	}
	return n
}
