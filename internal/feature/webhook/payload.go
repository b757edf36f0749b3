package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/webhook/internal/store"
	"plaza/internal/infra/db"
)

// body returns a delivery's payload as an admin may see it now, or nil if what it is about is gone or hidden.
func (s *Service) body(ctx context.Context, admin id.ID, d store.WebhookDelivery) ([]byte, error) {
	data, err := s.data(ctx, access.Viewer{ID: admin, Role: access.Admin}, d)
	if errors.Is(err, fault.ErrNotFound) || db.IsAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("describe %s of %s: %w", d.EventType, d.SubjectID, err)
	}
	return json.Marshal(payload{Type: d.EventType, Timestamp: db.Time(d.HappenedAt), Data: data})
}

func (s *Service) data(ctx context.Context, admin access.Viewer, d store.WebhookDelivery) (any, error) {
	switch d.EventType {
	case event.PostUnlisted, memberDeleted, Test:
		return IDData{ID: d.SubjectID}, nil
	case event.PostListed, event.PostUpdated:
		return s.postData(ctx, d.SubjectID)
	case event.MemberJoined, event.MemberUpdated:
		return s.memberData(ctx, d.SubjectID)
	case event.SubscriberAdded, event.SubscriberRemoved:
		return s.subscriberData(ctx, admin, d.SubjectID)
	case event.ReportCreated, event.ReportClosed:
		return s.reportData(ctx, d.SubjectID)
	case subscriptionChanged:
		return s.subscriptionData(ctx, admin, d.SubjectID)
	}
	return s.orderData(ctx, admin, d.SubjectID)
}

// postData looks as a visitor does, so that not even the admin's own private posts or purchases get out.
func (s *Service) postData(ctx context.Context, post id.ID) (data PostData, err error) {
	p, err := s.of.Posts.PeekAfresh(ctx, access.Viewer{}, post)
	if err != nil {
		return data, err
	}
	if !p.Listed() {
		return data, fault.ErrNotFound
	}
	return PostData{
		ID: p.ID, URL: s.opts.BaseURL + p.Address, Kind: p.Kind, Title: p.Title, Excerpt: p.Excerpt,
		Tags: append([]string{}, p.Tags...), Section: p.Section, Language: p.Language, Visibility: string(p.Visibility),
		Author: s.ref(p.By.Member), PublishedAt: p.PublishedAt, UpdatedAt: p.UpdatedAt,
	}, nil
}

func (s *Service) memberData(ctx context.Context, member id.ID) (data MemberData, err error) {
	p, err := s.of.Accounts.Profile(ctx, access.Viewer{ID: member})
	if err != nil {
		return data, err
	}
	if p.Deleted || !p.Activated || !p.Approved {
		return data, fault.ErrNotFound
	}
	if p.Moderation != "" {
		p.DisplayName, p.Bio = p.Username, ""
	}
	return MemberData{
		MemberRef: *s.ref(p.Member), Bio: p.Bio, Email: p.Email, EmailVerified: p.EmailVerified, Role: string(p.Role),
		Muted: p.Mute != nil, Banned: p.Ban != nil, CreatedAt: p.JoinedAt,
	}, nil
}

func (s *Service) subscriberData(
	ctx context.Context, admin access.Viewer, subscriber id.ID,
) (data SubscriberData, err error) {
	row, err := store.New(s.db).Subscriber(ctx, subscriber)
	if err != nil {
		return data, fmt.Errorf("read the subscriber: %w", err)
	}
	creator, err := s.of.Accounts.Member(ctx, row.OwnerID)
	if err != nil {
		return data, err
	}
	data = SubscriberData{ID: subscriber, Creator: s.ref(creator), Subscribed: row.State == "subscribed"}
	if row.OwnerID == admin.ID { // a list is its creator's alone
		data.Email, data.Name = row.Email, row.Name
	}
	return data, nil
}

func (s *Service) subscriptionData(
	ctx context.Context, admin access.Viewer, change id.ID,
) (data SubscriptionData, err error) {
	step, err := store.New(s.db).SubscriptionChange(ctx, change)
	if err != nil {
		return data, fmt.Errorf("read the subscription's step: %w", err)
	}
	sub, err := s.of.Subscriptions.Get(ctx, admin, step.SubscriptionID)
	if err != nil {
		return data, err
	}
	return SubscriptionData{
		ID: sub.ID, Cause: step.Cause, State: sub.State, TierID: sub.Tier.ID, TierName: sub.Tier.Name,
		Price: Amount(sub.Tier.Price), Member: s.ref(sub.Member), Creator: s.ref(sub.Creator), PaidUntil: sub.PaidUntil,
	}, nil
}

func (s *Service) orderData(ctx context.Context, admin access.Viewer, change id.ID) (data OrderData, err error) {
	steps, err := store.New(s.db).OrderChanges(ctx, db.IDs{change})
	if len(steps) == 0 {
		return data, fault.ErrNotFound.Unless(err)
	}
	orders, err := s.of.Drops.OrdersByID(ctx, admin, []id.ID{steps[0].OrderID})
	if err != nil || orders[0] == nil {
		return data, fault.ErrNotFound.Unless(err)
	}
	o := orders[0]
	return OrderData{
		ID: o.ID, URL: s.opts.BaseURL + site.Order(o.ID), Cause: steps[0].Cause, State: steps[0].State,
		DropID: o.Sale.ID, Title: o.Sale.Title, Variant: o.Variant.Name, Quantity: o.Quantity, Total: Amount(o.Total),
		Buyer: s.ref(o.Buyer.Member), Seller: s.ref(o.Seller), CreatedAt: o.CreatedAt,
	}, nil
}

func (s *Service) reportData(ctx context.Context, report id.ID) (data ReportData, err error) {
	row, err := store.New(s.db).Report(ctx, report)
	if err != nil {
		return data, fmt.Errorf("read the report: %w", err)
	}
	people, err := s.of.Accounts.Everyone(ctx, []id.ID{row.AuthorID, row.ReporterID})
	if err != nil {
		return data, err
	}
	return ReportData{
		ID: report, URL: s.opts.BaseURL + "/admin/reports/" + report.String(), TargetType: row.TargetType,
		ContentID: row.TargetID, Reason: row.Reason, Outcome: row.Outcome, Author: s.ref(people[0]),
		Reporter: s.ref(people[1]), CreatedAt: db.Time(row.CreatedAt),
	}, nil
}

// ref returns nil for nobody, and for a deleted member.
func (s *Service) ref(m *account.Member) *MemberRef {
	if m == nil || m.Deleted {
		return nil
	}
	return &MemberRef{
		ID: m.ID, Username: m.Username, Name: m.DisplayName, URL: s.opts.BaseURL + site.Profile(m.Username),
	}
}
