package newsletter

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/page"
	"plaza/internal/core/sheet"
	"plaza/internal/core/site"
	"plaza/internal/feature/newsletter/internal/store"
	"plaza/internal/feature/takeout"
)

func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

func numberCell(n int64) string { return strconv.FormatInt(n, 10) }

// ExportSubscribers writes the viewer's list as CSV that Import reads back. Ghost reads subscribed_to_emails, so
// whoever unsubscribed stays so there too.
func (s *Service) ExportSubscribers(ctx context.Context, v access.Viewer, w io.Writer) error {
	header := []string{
		"email", "name", "subscribed_to_emails", "created_at", "unsubscribed_at", "language", "bounced",
	}
	return sheet.WriteList(w, header,
		func(req page.Request) (page.List[Subscriber], error) { return s.Subscribers(ctx, v, "", req) },
		func(r Subscriber) []string {
			return []string{
				r.Email, r.Name, strconv.FormatBool(r.State == Subscribed), timeCell(r.SubscribedAt),
				timeCell(r.EndedAt), r.Language, strconv.FormatBool(r.Suppressed),
			}
		})
}

// ExportMailings writes a row for each of the viewer's mailings.
func (s *Service) ExportMailings(ctx context.Context, v access.Viewer, w io.Writer) error {
	header := []string{
		"title", "url", "state", "started_at", "ended_at",
		"recipients", "sent", "waiting", "failed", "bounced", "skipped",
	}
	return sheet.WriteList(w, header,
		func(req page.Request) (page.List[*Mailing], error) { return s.Mailings(ctx, v, req) },
		func(m *Mailing) []string {
			var title string
			if m.Post != nil {
				title = m.Post.Title
			}
			c := m.Counts
			return []string{
				title, s.opts.BaseURL + site.Post(m.PostID), m.State, timeCell(m.StartedAt), timeCell(m.EndedAt),
				numberCell(c.Total()), numberCell(c.Sent), numberCell(c.Waiting), numberCell(c.Failed),
				numberCell(c.Bounced), numberCell(c.Skipped),
			}
		})
}

// ExportDeliveries writes a row for each recipient of a mailing that Mailing has returned.
func (s *Service) ExportDeliveries(ctx context.Context, m *Mailing, w io.Writer) error {
	out, err := sheet.NewWriter(w, "email", "state", "attempts", "reply")
	if err != nil {
		return err
	}
	err = page.Walk(func(last store.ListDeliveriesRow) ([]store.ListDeliveriesRow, error) {
		return store.New(s.db).ListDeliveries(ctx, store.ListDeliveriesParams{
			MailingID: m.ID, After: last.SubscriberID,
		})
	}, func(rows []store.ListDeliveriesRow) error {
		for _, r := range rows {
			err := out.Row(r.Email, r.State, numberCell(r.Attempts), r.Reply)
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func (s *Service) exportSubscriptions(ctx context.Context, v access.Viewer, w io.Writer) error {
	return sheet.WriteList(w, []string{"creator", "via"},
		func(req page.Request) (page.List[Subscription], error) { return s.Subscriptions(ctx, v, req) },
		func(sub Subscription) []string { return []string{sub.Creator.Username, string(sub.Via)} })
}

func (s *Service) exportAll(ctx context.Context, a *takeout.Archive) error {
	for _, file := range []struct {
		name  string
		write func(context.Context, access.Viewer, io.Writer) error
	}{
		{"subscribers.csv", s.ExportSubscribers},
		{"mailings.csv", s.ExportMailings},
		{"newsletters.csv", s.exportSubscriptions},
	} {
		w, err := a.Create(file.name)
		if err != nil {
			return err
		}
		err = file.write(ctx, a.Viewer, w)
		if err != nil {
			return fmt.Errorf("write %s: %w", file.name, err)
		}
	}
	return nil
}
