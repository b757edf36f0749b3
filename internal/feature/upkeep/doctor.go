package upkeep

import (
	"context"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/email"
	"plaza/internal/core/fault"
	"plaza/internal/core/lang"
	"plaza/internal/infra/limit"
)

// Level is how serious a finding is.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Advice  Level = "advice" // something is not set up, or cannot be judged from here
	Problem Level = "problem"
)

// Finding is one thing that the doctor has seen.
type Finding struct {
	Level   Level
	Topic   string     // its title has the key "doctor_topic." + Topic
	Setting string     // the variable that it concerns
	Key     string     // its wording, which says what to do, has the key "doctor." + Key
	Value   string     // what the wording names
	Detail  string     // another server's or the system's own words, in English and without secrets
	Cause   CauseError // of a failed backup, in place of Detail
}

// Text words the finding.
func (f Finding) Text(in *lang.Language) string {
	text := in.T("doctor."+f.Key, f.Value)
	if f.Cause.Key != "" {
		text += " " + f.Cause.Text(in)
	}
	return text
}

// Doctor examines a site's settings and the servers that they name.
type Doctor interface {
	Examine(ctx context.Context) []Finding
	// SendTest hands a message to the mail server at once, and says what came of that.
	SendTest(ctx context.Context, to email.Address, in *lang.Language) Finding
}

var (
	testMails = limit.Rule{Name: "doctor-mail", Count: 10, Per: time.Hour}

	errNoAddress = fault.New(fault.Conflict, "test_mail_address",
		"Your account has no confirmed email address to send the test to.")
)

// Examine runs the doctor for an admin, and judges their request too.
func (s *Service) Examine(ctx context.Context, v access.Viewer, request Request) ([]Finding, error) {
	if err := v.RequireAdmin(); err != nil {
		return nil, err
	}
	return append(request.judge(v.Address), s.opts.Doctor.Examine(ctx)...), nil
}

// SendTestMail sends only to the admin's own address.
func (s *Service) SendTestMail(ctx context.Context, v access.Viewer, in *lang.Language) (Finding, error) {
	if err := v.RequireAdmin(); err != nil {
		return Finding{}, err
	}
	own, err := s.accounts.Profile(ctx, v)
	if err != nil {
		return Finding{}, err
	}
	if !own.EmailVerified {
		return Finding{}, errNoAddress
	}
	if err := s.limits.Admit(testMails, v); err != nil {
		return Finding{}, err
	}
	return s.opts.Doctor.SendTest(ctx, email.Address(own.Email), in), nil
}

// Request is how an admin's request has arrived.
type Request struct {
	BaseURL        string
	Host           string
	TLS            bool       // at this server
	Peer           netip.Addr // who opened the connection
	ForwardedFor   string     // the last entry of that header
	ForwardedProto string
}

// judge is given the address that the server has taken for the client's.
func (r Request) judge(client netip.Addr) (found []Finding) {
	add := func(level Level, setting, key, value string) {
		found = append(found, Finding{Level: level, Topic: "request", Setting: setting, Key: key, Value: value})
	}
	base, err := url.Parse(r.BaseURL)
	if err != nil {
		return nil // the server has checked it
	}
	withoutPort := strings.NewReplacer(":443/", "/", ":80/", "/").Replace
	if !strings.EqualFold(withoutPort(r.Host+"/"), withoutPort(base.Host+"/")) {
		add(Problem, "PLAZA_BASE_URL", "request_host", r.Host)
	}
	proto, _, _ := strings.Cut(strings.ToLower(r.ForwardedProto), ",")
	if !r.TLS && proto != "" && proto != base.Scheme {
		add(Problem, "PLAZA_BASE_URL", "request_scheme", proto)
	}
	switch {
	case r.ForwardedFor != "" && client == r.Peer && r.ForwardedFor != r.Peer.String():
		add(Problem, "PLAZA_TRUSTED_PROXIES", "request_untrusted", r.Peer.String())
	case r.ForwardedFor == "" && !r.TLS && (base.Scheme == "https" || proto != ""):
		add(Problem, "PLAZA_TRUSTED_PROXIES", "request_unforwarded", r.Peer.String())
	}
	if len(found) == 0 {
		add(OK, "", "request_ok", client.String())
	}
	return found
}
