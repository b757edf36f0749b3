package post

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/markdown"
	"plaza/internal/core/site"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
)

// The kinds of reaction, as stored.
const (
	Like     = "like"
	Bookmark = "bookmark"
)

// maxRaces is how often a read or an edit starts again because another edit
// came between its steps.
const maxRaces = 8

// textKey names a text that cannot change.
type textKey struct {
	post              id.ID
	version, renderer int64
	byStaff           bool
}

// Load returns one post per id, nil where the viewer may not see it. Every
// surface that shows a post gets it from here.
func (s *Service) Load(ctx context.Context, v access.Viewer, ids []id.ID, via access.Via) ([]*Post, error) {
	posts, visible := make([]*Post, len(ids)), make([]Post, 0, len(ids))
	err := s.EachVisible(ctx, v, ids, via, func(i int, p Post) {
		visible = append(visible, p)
		posts[i] = &visible[len(visible)-1]
	})
	if err != nil {
		return nil, err
	}
	err = budget.Expect(ctx, listedBytes(visible))
	if err != nil {
		return nil, err
	}
	if err := s.addMedia(ctx, visible); err != nil {
		return nil, err
	}
	return posts, s.mark(ctx, v, visible)
}

// listedBytes is about what some posts add to a reply, without their texts.
func listedBytes(posts []Post) (n int) {
	const perUpload = 600 // its addresses in each size
	for _, p := range posts {
		n += p.bytes() + len(p.By.Bio) + perUpload*len(p.MediaIDs)
	}
	return n
}

// EachVisible calls found with the place of each post that the viewer may see, whole or as a teaser, in order.
// It spares those who only choose among posts the cost of their pictures and marks.
func (s *Service) EachVisible(
	ctx context.Context, v access.Viewer, ids []id.ID, via access.Via, found func(int, Post),
) error {
	cards, err := s.cards.GetMany(ctx, ids)
	if err != nil {
		return err
	}
	authorIDs := make([]id.ID, 0, len(ids))
	for _, card := range cards {
		if card != nil {
			authorIDs = append(authorIDs, card.Author)
		}
	}
	authors, err := s.social.People(ctx, v, authorIDs)
	if err != nil {
		return err
	}
	var keys map[id.ID]string
	if via == access.ByRecord {
		keys, err = s.grantedKeys(ctx, v, cards)
		if err != nil {
			return err
		}
	}
	for i, card := range cards {
		if card == nil {
			continue
		}
		author := authors[0]
		authors = authors[1:]
		if via == access.ByRecord {
			v.Key = keys[card.ID]
		}
		if card.Kind == Video {
			site, err := s.policy.Site(ctx)
			if err != nil {
				return err
			}
			if !site.ShowsVideo(card.Post, v, via) {
				continue
			}
		}
		rel := author.Relation
		if card.Visibility == access.Paid {
			rel.Paying, err = s.pays(ctx, v.ID, card.Author, card.TierID, card.SeriesID)
		}
		if card.Visibility == access.SectionOnly {
			rel.Admitted, err = s.admittedTo(ctx, v.ID, card.Section)
		}
		if err != nil {
			return err
		}
		if sight := card.Sight(v, rel, via); author.Member != nil && sight != access.Hidden {
			found(i, Post{Card: card, By: author, Locked: sight != access.Whole})
		}
	}
	return nil
}

// Peek returns a post that the viewer may open, without its text.
func (s *Service) Peek(ctx context.Context, v access.Viewer, post id.ID) (*Post, error) {
	posts, err := s.Load(ctx, v, []id.ID{post}, access.ByLink)
	if err != nil {
		return nil, err
	}
	if posts[0] == nil {
		return nil, fault.ErrNotFound
	}
	return posts[0], nil
}

// AuthorOf returns who wrote a post, whoever asks, or 0 if it is gone.
func (s *Service) AuthorOf(ctx context.Context, post id.ID) (id.ID, error) {
	card, err := s.cards.Get(ctx, post)
	if card == nil {
		return 0, err
	}
	return card.Author, nil
}

// PeekAfresh is Peek past this node's cache.
func (s *Service) PeekAfresh(ctx context.Context, v access.Viewer, post id.ID) (*Post, error) {
	s.cards.InvalidateLocal(post)
	return s.Peek(ctx, v, post)
}

// Get returns a post that the viewer may open. Its text is always that of the
// version whose audience was checked.
func (s *Service) Get(ctx context.Context, v access.Viewer, post id.ID) (*Post, error) {
	for range maxRaces {
		p, err := s.Peek(ctx, v, post)
		if err != nil {
			return nil, err
		}
		err = budget.Expect(ctx, p.BodyBytes+p.HTMLBytes)
		if err != nil {
			return nil, err
		}
		p.Text, err = s.texts.Get(ctx, textKey{post, p.Version, p.Renderer, p.By.Role.IsStaff()})
		if err != nil {
			return nil, err
		}
		if p.Text != nil {
			switch {
			case p.Locked:
				p.Text = p.Text.teaser
			case p.Text.forReaders != nil && !p.ManagedBy(v):
				p.Text = p.Text.forReaders
			}
			return p, s.expand(ctx, p)
		}
		s.cards.InvalidateLocal(post)
	}
	return nil, fault.ErrBusy
}

// expand replaces a post's shared text with one whose pictures can be fetched now.
func (s *Service) expand(ctx context.Context, p *Post) (err error) {
	if p.Shown != 0 {
		p.Text = new(*p.Text)
		p.Text.HTML, err = s.media.Expand(ctx, p.Author, p.Text.HTML)
	}
	return err
}

func (s *Service) loadCards(ctx context.Context, ids []id.ID) (map[id.ID]*Card, error) {
	rows, err := store.New(s.db).Cards(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read cards: %w", err)
	}
	cards := make(map[id.ID]*Card, len(rows))
	for _, r := range rows {
		cards[r.ID] = cardOf(r)
	}
	return cards, nil
}

func cardOf(r store.CardsRow) *Card {
	card := &Card{
		Post: access.Post{Author: r.AuthorID, State: r.State, Visibility: r.Visibility, Key: r.LinkKey},
		ID:   r.ID, Kind: r.Kind, Title: r.Title, Summary: r.Summary, Excerpt: r.Excerpt, Tags: splitStoredTags(r.Tags),
		Moderation: r.Moderation, Chosen: cmp.Or(r.ChosenVisibility, r.Visibility),
		Section: r.Section, Pinned: r.Pinned, CommentsClosed: r.CommentsClosed, Version: r.Version,
		MediaIDs: splitIDs(r.Media), CoverID: r.CoverID, Shown: r.ShownID, UpdatedAt: db.Time(r.UpdatedAt),
		PublishedAt: db.TimeOrZero(r.PublishedAt), PublishAt: db.TimeOrZero(r.PublishAt),
		Address: site.PostWithSlug(r.ID, r.Slug),
		Slug:    r.Slug, SeriesID: id.ID(r.Series), Words: int(r.Words), TierID: r.TierID, TeaserShown: r.TeaserShownID,
		Language: cmp.Or(r.ChosenLanguage, r.Language), ChosenLanguage: r.ChosenLanguage, Renderer: r.Renderer,
		BodyBytes: int(r.BodyBytes), HTMLBytes: int(r.HtmlBytes),
		Counts: Counts{Likes: r.LikeCount, Bookmarks: r.BookmarkCount, Comments: r.CommentCount},
		Topic: Topic{
			Question: r.Question, TopicLocked: r.TopicLocked, TopicPinned: r.TopicPinned,
			PinnedComment: r.PinnedCommentID, LastComment: r.LastCommentID, ActiveAt: db.Time(r.ActiveAt),
		},
	}
	if r.Question {
		card.Answer = r.AnswerID
	}
	if r.SlugChosen {
		card.ChosenSlug = r.Slug
	}
	return card
}

func (s *Service) loadText(ctx context.Context, r textKey) (*Text, error) {
	row, err := store.New(s.db).Text(ctx, store.TextParams{ID: r.post, Version: r.version})
	if err != nil {
		return nil, fmt.Errorf("read text: %w", err)
	}
	public, err := s.WithoutNotes(ctx, row.Body)
	if err != nil {
		return nil, err
	}
	html := markdown.OrSource(row.HTML, public)
	t := &Text{Body: row.Body, HTML: html, stored: html, teaser: &Text{Body: row.Teaser, HTML: row.TeaserHtml}}
	if r.byStaff { // decided here, since a role can change after the post is written
		t.HTML, t.teaser.HTML = markdown.FollowLinks(html), markdown.FollowLinks(t.teaser.HTML)
	}
	if row.Outline != "" {
		err = json.Unmarshal([]byte(row.Outline), &t.Outline)
		if err != nil {
			return nil, fmt.Errorf("read a post's outline: %w", err)
		}
	}
	if public != row.Body {
		t.forReaders = &Text{Body: public, HTML: t.HTML, Outline: t.Outline, stored: html}
	}
	return t, nil
}
