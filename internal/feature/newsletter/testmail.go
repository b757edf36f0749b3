package newsletter

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/post"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/mail"
)

var (
	errRefused = fault.New(fault.Conflict, "mail_refused", "The mail server refused the mail: {reply}")
	errNoReply = fault.New(fault.Conflict, "mail_unreachable",
		"The mail server could not be reached. Try again later, or tell the site's operator.")

	tests = limit.Rule{Name: "newsletter-test", Count: 20, Per: time.Hour}
)

// SendTest mails a post, or a draft, to its author's own address, and waits for the mail server's answer. For a
// paid post it also sends what those get who do not pay.
func (s *Service) SendTest(ctx context.Context, v access.Viewer, postID id.ID) error {
	p, err := s.ownPost(ctx, v, postID)
	if err != nil {
		return err
	}
	address, language, err := confirmedAddress(ctx, s.db, v.ID)
	if err != nil || address == "" {
		return errNoAddress.Unless(err)
	}
	err = s.limits.Admit(tests, v)
	if err != nil {
		return err
	}
	views := []*post.Post{p}
	if p.Chosen == access.Paid {
		teaser, err := s.posts.AsTeaser(ctx, v, postID)
		if err != nil {
			return err
		}
		views = append(views, teaser)
	}
	for _, view := range views {
		in := s.languageFor(view, language)
		e, err := s.compose(ctx, view, in)
		if err != nil {
			return err
		}
		test := e.addressTo(address, rand.Text(), s.opts.BaseURL+"/me/newsletters")
		test.Subject, test.List = in.T("newsletter.test_subject", test.Subject), ""
		err = s.opts.SMTP.Deliver(ctx, test)
		if err != nil {
			return s.explain(err)
		}
	}
	return nil
}

// explain shows a creator the mail server's own words, but not its address, which a failure to connect would name.
func (s *Service) explain(err error) error {
	failure, refused := errors.AsType[*mail.SendError](err)
	switch {
	case !refused:
		return err
	case failure.Reply != "":
		return errRefused.With("reply", failure.Reply)
	}
	s.opts.Log.Warn("the mail server did not take a test mail", "error", err)
	return errNoReply
}
