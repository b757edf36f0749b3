package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/comment"
	"plaza/internal/feature/message"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction"
)

// founded is how long ago the sample members joined, before any of their posts.
const founded = 45 * 24 * time.Hour

type filler struct {
	Site

	viewers map[string]access.Viewer
	posts   map[string]id.ID // by title
	series  map[string]id.ID // by title
	ago     time.Duration
}

func fill(ctx context.Context, site Site, password string) error {
	members, err := readList[sampleMember]("members.yaml")
	if err != nil {
		return err
	}
	posts, err := readPosts()
	if err != nil {
		return err
	}
	defer site.Clock.set(0)
	f := &filler{Site: site, viewers: map[string]access.Viewer{}, posts: map[string]id.ID{}, ago: founded}
	for i, m := range members {
		if err := f.join(ctx, m, fmt.Sprintf("sample%d@example.com", i+1), password); err != nil {
			return fmt.Errorf("%s: %w", m.Username, err)
		}
	}
	for _, m := range members {
		for _, other := range m.Follows {
			if err := f.Social.SetFollow(ctx, f.viewers[m.Username], other, true); err != nil {
				return fmt.Errorf("%s follows %s: %w", m.Username, other, err)
			}
		}
	}
	if err := f.describe(ctx); err != nil {
		return err
	}
	if err := f.gather(ctx); err != nil {
		return err
	}
	err = f.startSeries(ctx)
	if err != nil {
		return err
	}
	slices.SortFunc(posts, func(a, b samplePost) int { return b.HoursAgo - a.HoursAgo })
	for _, p := range posts {
		if err := f.Settle(ctx); err != nil {
			return err
		}
		if err := f.publish(ctx, p); err != nil {
			return fmt.Errorf("%q: %w", p.Title, err)
		}
	}
	if err := f.Settle(ctx); err != nil {
		return err
	}
	if err := f.chat(ctx); err != nil {
		return err
	}
	if err := f.settleIn(ctx); err != nil {
		return err
	}
	if err := f.sell(ctx); err != nil {
		return err
	}
	return f.film(ctx)
}

// chat leaves only the last message of each conversation unread.
func (f *filler) chat(ctx context.Context) error {
	messages, err := readList[sampleMessage]("messages.yaml")
	if err != nil {
		return err
	}
	f.ago = 50 * time.Minute
	for _, m := range messages {
		draft := message.Draft{Body: m.Body, Post: f.posts[m.Shares]}
		if m.Shares != "" && draft.Post == 0 {
			return fmt.Errorf("no post is called %q", m.Shares)
		}
		if err := f.Messages.MarkRead(ctx, f.viewers[m.From], m.To, 0); err != nil {
			return err
		}
		if _, _, err := f.Messages.Send(ctx, f.as(m.From), m.To, draft); err != nil {
			return fmt.Errorf("%s to %s: %w", m.From, m.To, err)
		}
	}
	return nil
}

// as returns a sample member's viewer, and moves the clock a little nearer to
// the present, so that each action has a time of its own.
func (f *filler) as(username string) access.Viewer {
	f.ago -= min(f.ago/25, 40*time.Minute)
	f.Clock.set(f.ago)
	return f.viewers[username]
}

func (f *filler) join(ctx context.Context, m sampleMember, email, password string) error {
	f.Clock.set(f.ago)
	role := access.Member
	if m.Seller {
		role = access.Seller
	}
	member, err := f.Accounts.Add(ctx,
		account.SignUpForm{Username: m.Username, Email: email, Password: password},
		account.Privileges{Role: role, Sample: true})
	if err != nil {
		return err
	}
	f.viewers[m.Username] = access.Viewer{ID: member.ID, Role: member.Role}
	_, err = f.Accounts.EditProfile(ctx, f.as(m.Username), account.ProfileChange{
		DisplayName: &m.DisplayName, Bio: &m.Bio, Links: &m.Links,
	})
	return err
}

func (f *filler) publish(ctx context.Context, p samplePost) error {
	f.ago = time.Duration(p.HoursAgo) * time.Hour
	author := f.as(p.Author)
	cover, err := f.cover(ctx, p.Author, p.Landscape)
	if err != nil {
		return err
	}
	body, err := f.uploadFiles(ctx, p.Author, p.body)
	if err != nil {
		return err
	}
	texts, err := revisions(body, p.Edits)
	if err != nil {
		return err
	}
	c := post.Content{
		Title: p.Title, Summary: p.Summary, Body: texts[0], Tags: p.Tags, Section: p.Section, CoverID: cover,
		Slug: p.Slug, Language: p.Language, SeriesID: f.series[p.Series], Question: p.Question,
	}
	if p.Paid {
		c.Visibility = string(access.Paid)
	}
	if p.DueInHours > 0 {
		c.PublishAt = f.Clock.now().Truncate(time.Hour).Add(time.Duration(p.DueInHours) * time.Hour)
	}
	made, err := f.Posts.Create(ctx, author, c)
	if err != nil {
		return err
	}
	f.posts[p.Title] = made.ID
	if p.Mailed {
		if err := f.mail(ctx, p.Author, made.ID); err != nil {
			return err
		}
	}
	if p.Pinned {
		if err := f.Posts.SetPinned(ctx, author, made.ID, true); err != nil {
			return err
		}
	}
	if err := f.react(ctx, made.ID, reaction.Like, p.Likes); err != nil {
		return err
	}
	if err := f.react(ctx, made.ID, reaction.Bookmark, p.Bookmarks); err != nil {
		return err
	}
	err = f.discuss(ctx, made, 0, p.Comments)
	if err != nil {
		return err
	}
	err = f.revise(ctx, p.Author, made.ID, texts[1:])
	if err != nil {
		return err
	}
	return f.read(ctx, made, p)
}

func (f *filler) react(ctx context.Context, postID id.ID, kind reaction.Kind, usernames []string) error {
	for _, username := range usernames {
		if _, err := f.Reactions.Set(ctx, f.as(username), postID, kind, true); err != nil {
			return err
		}
	}
	return nil
}

func (f *filler) discuss(ctx context.Context, p *post.Post, parent id.ID, comments []sampleComment) error {
	for _, c := range comments {
		made, err := f.Comments.WriteOnce(ctx, f.as(c.Author), p.ID, parent, comment.Content{Body: c.Body}, "")
		if err != nil {
			return err
		}
		for _, username := range c.Likes {
			if _, err := f.Comments.SetLike(ctx, f.viewers[username], made.ID, true); err != nil {
				return err
			}
		}
		if c.Accepted {
			if err := f.Comments.Accept(ctx, f.viewers[p.By.Username], p.ID, made.ID); err != nil {
				return err
			}
		}
		if err := f.discuss(ctx, p, made.ID, c.Replies); err != nil {
			return err
		}
	}
	return nil
}
