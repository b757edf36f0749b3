package api

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/page"
	"plaza/internal/feature/feed"
	"plaza/internal/feature/social"
	"plaza/internal/server"
)

// Recommendation is a post with the reason why it is shown.
type Recommendation struct {
	Post

	Reason Reason `json:"reason"`
}

// Reason says why a post is in my feed.
type Reason struct {
	Kind string `json:"kind" enum:"followed_author,followed_liked,followed_commented,tag,hot"`
	User *User  `json:"user,omitempty" doc:"Who liked or commented"`
	Tag  string `json:"tag,omitempty"`
}

// HotTag is a tag of the hottest public posts.
type HotTag struct {
	Name  string  `json:"name"`
	Posts int64   `json:"posts" doc:"All its public posts"`
	Score float64 `json:"score"`
}

// FeedSettings say what feeds may learn from me.
type FeedSettings struct {
	ShareLikes  bool `json:"share_likes" doc:"My likes may bring posts to my followers"`
	KeepHistory bool `json:"keep_history" doc:"The tags that I read shape my feed"`
}

// FeedSettingsChange sets the fields that are given.
type FeedSettingsChange struct {
	ShareLikes  *bool `json:"share_likes,omitempty"`
	KeepHistory *bool `json:"keep_history,omitempty" doc:"Switching it off erases the history"`
}

// Interest is a tag that I have read lately.
type Interest struct {
	Tag string `json:"tag" doc:"In lower case"`
}

func (a *API) feedRoutes() {
	handle(a, operation{
		id: "following-feed", route: "GET /feed/following", who: server.Members,
		summary: "List the posts of the people I follow",
	}, listOfViewer(a.Feeds.Following, a.post))
	handle(a, operation{
		id: "for-you-feed", route: "GET /feed/for-you", who: server.Members,
		summary: "List posts for me, each with its reason",
	}, listOfViewer(a.Feeds.ForYou, a.recommendation))
	handle(a, operation{
		id: "suggest-people", route: "GET /feed/people", who: server.Anyone, summary: "List people to follow",
	}, func(ctx context.Context, v access.Viewer, _ *none) (*reply[List[User]], error) {
		people, err := a.Feeds.Suggestions(ctx, v)
		return listOf(a.user)(page.List[*social.Person]{Items: people}, err)
	})
	handle(a, operation{id: "list-hot-tags", route: "GET /tags/hot", who: server.Anyone, summary: "List the hot tags"},
		func(ctx context.Context, _ access.Viewer, in *Paging) (*reply[List[HotTag]], error) {
			return listOf(func(t feed.Tag) HotTag { return HotTag(t) })(a.Feeds.HotTags(ctx, in.request()))
		})

	settings := oneOf(func(s feed.Settings) FeedSettings { return FeedSettings(s) })
	handle(a, operation{
		id: "get-feed-settings", route: "GET /me/feed-settings", who: server.Members, summary: "Get my feed settings",
	}, func(ctx context.Context, v access.Viewer, _ *none) (*reply[FeedSettings], error) {
		return settings(a.Feeds.Settings(ctx, v))
	})
	handle(a, operation{
		id: "edit-feed-settings", route: "PATCH /me/feed-settings", who: server.Members,
		summary: "Change my feed settings",
	}, func(
		ctx context.Context, v access.Viewer, in *struct{ Body FeedSettingsChange },
	) (*reply[FeedSettings], error) {
		return settings(a.Feeds.ChangeSettings(ctx, v, feed.SettingsChange(in.Body)))
	})
	handle(a, operation{
		id: "get-history", route: "GET /me/history", who: server.Members,
		summary: "List the tags that I have read lately",
	}, func(ctx context.Context, v access.Viewer, _ *none) (*reply[List[Interest]], error) {
		tags, err := a.Feeds.Interests(ctx, v)
		return listOf(func(tag string) Interest { return Interest{tag} })(page.List[string]{Items: tags}, err)
	})
	handle(a, operation{
		id: "clear-history", route: "DELETE /me/history", who: server.Members, summary: "Erase my reading history",
	}, func(ctx context.Context, v access.Viewer, _ *none) (*none, error) {
		return &none{}, a.Feeds.ClearHistory(ctx, v)
	})
}

func (a *API) recommendation(item feed.Item) Recommendation {
	out := Recommendation{
		Post: a.post(item.Post), Reason: Reason{Kind: item.Reason.Kind.String(), Tag: item.Reason.Tag},
	}
	if item.Reason.Who != nil {
		out.Reason.User = new(a.user(item.Reason.Who))
	}
	return out
}
