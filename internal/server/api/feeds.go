package api

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/feature/feed"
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
	handle(a, forMembers("following-feed", "GET /feed/following", "List the posts of the people I follow"),
		listOfViewer(a.Feeds.Following, a.post))
	handle(a, forMembers("for-you-feed", "GET /feed/for-you", "List posts for me, each with its reason"),
		listOfViewer(a.Feeds.ForYou, a.recommendation))
	handle(a, forAnyone("suggest-people", "GET /feed/people", "List people to follow"),
		wholeList(a.Feeds.Suggestions, a.user))
	handle(a, forAnyone("list-hot-tags", "GET /tags/hot", "List the hot tags"),
		func(ctx context.Context, _ access.Viewer, in *Paging) (*reply[List[HotTag]], error) {
			return listOf(func(t feed.Tag) HotTag { return HotTag(t) })(a.Feeds.HotTags(ctx, in.request()))
		})

	settings := func(s feed.Settings) FeedSettings { return FeedSettings(s) }
	handle(a, forMembers("get-feed-settings", "GET /me/feed-settings", "Get my feed settings"),
		oneOfViewer(a.Feeds.Settings, settings))
	handle(a, forMembers("edit-feed-settings", "PATCH /me/feed-settings", "Change my feed settings"),
		func(ctx context.Context, v access.Viewer, in *withBody[FeedSettingsChange]) (*reply[FeedSettings], error) {
			return oneOf(settings)(a.Feeds.ChangeSettings(ctx, v, feed.SettingsChange(in.Body)))
		})
	handle(a, forMembers("get-history", "GET /me/history", "List the tags that I have read lately"),
		wholeList(a.Feeds.Interests, func(tag string) Interest { return Interest{tag} }))
	handle(a, forMembers("clear-history", "DELETE /me/history", "Erase my reading history"),
		func(ctx context.Context, v access.Viewer, _ *none) (*none, error) {
			return &none{}, a.Feeds.ClearHistory(ctx, v)
		})
}

func (a *API) recommendation(item feed.Item) Recommendation {
	reason := Reason{Kind: item.Reason.Kind.String(), User: optional(item.Reason.Who, a.user), Tag: item.Reason.Tag}
	return Recommendation{Post: a.post(item.Post), Reason: reason}
}
