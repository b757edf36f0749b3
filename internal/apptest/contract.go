package apptest

import "time"

// These types restate the API's names instead of reusing the server's types, so
// that a renamed field fails a test.

// Problem is an error.
type Problem struct {
	Status    int    `json:"status"`
	Code      string `json:"code"`
	Detail    string `json:"detail"`
	Field     string `json:"field"`
	RequestID string `json:"request_id"`
}

// Tokens prove a login.
type Tokens struct {
	Access    string `json:"access_token"`
	Refresh   string `json:"refresh_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
}

// List is one page. Next is nil on the last.
type List[T any] struct {
	Items []T     `json:"items"`
	Next  *string `json:"next_cursor"`
}

// User is a member. Only /me has Email, Language and Version.
type User struct {
	ID          string     `json:"id"`
	Username    string     `json:"username"`
	DisplayName string     `json:"display_name"`
	Bio         string     `json:"bio"`
	AvatarURL   string     `json:"avatar_url"`
	Role        string     `json:"role"`
	Email       string     `json:"email"`
	Language    string     `json:"language"`
	Version     int        `json:"version"`
	Counts      UserCounts `json:"counts"`
	Viewer      Relation   `json:"viewer"`
}

// UserCounts are a member's totals.
type UserCounts struct {
	Posts     int `json:"posts"`
	Followers int `json:"followers"`
	Following int `json:"following"`
	Likes     int `json:"likes"`
}

// Relation is how the viewer stands to a member.
type Relation struct {
	Following  bool `json:"following"`
	FollowedBy bool `json:"followed_by"`
	Blocking   bool `json:"blocking"`
}

// Post is a post, or the counts and marks that a reaction is answered with.
type Post struct {
	ID          string     `json:"id"`
	URL         string     `json:"url"`
	Kind        string     `json:"kind"`
	Title       string     `json:"title"`
	Summary     string     `json:"summary"`
	Excerpt     string     `json:"excerpt"`
	Body        string     `json:"body"`
	HTML        string     `json:"html"`
	Tags        []string   `json:"tags"`
	Section     string     `json:"section"`
	Slug        string     `json:"slug"`
	Language    string     `json:"language"`
	SeriesID    string     `json:"series_id"`
	Words       int        `json:"words"`
	PublishAt   time.Time  `json:"publish_at"`
	Author      User       `json:"author"`
	Visibility  string     `json:"visibility"`
	TierID      string     `json:"tier_id"`
	Locked      bool       `json:"locked"`
	Draft       bool       `json:"draft"`
	Waiting     bool       `json:"waiting"`
	Media       []Media    `json:"media"`
	CoverURL    string     `json:"cover_url"`
	Pinned      bool       `json:"pinned"`
	Question    bool       `json:"question"`
	AnswerID    string     `json:"answer_id"`
	SectionOnly bool       `json:"section_only"`
	Version     int        `json:"version"`
	CreatedAt   time.Time  `json:"created_at"`
	Counts      PostCounts `json:"counts"`
	Viewer      Marks      `json:"viewer"`
}

// Path is the post's route.
func (p Post) Path() string { return "/posts/" + p.ID }

// PostCounts are a post's totals.
type PostCounts struct {
	Likes     int `json:"likes"`
	Bookmarks int `json:"bookmarks"`
	Comments  int `json:"comments"`
}

// Marks are the viewer's own reactions.
type Marks struct {
	Liked      bool `json:"liked"`
	Bookmarked bool `json:"bookmarked"`
}

// Comment is a comment, or the counts and mark that its like is answered with.
type Comment struct {
	ID        string        `json:"id"`
	PostID    string        `json:"post_id"`
	ParentID  string        `json:"parent_id"`
	Body      string        `json:"body"`
	HTML      string        `json:"html"`
	Author    *User         `json:"author"`
	GuestName string        `json:"guest_name"`
	Deleted   bool          `json:"deleted"`
	Picture   *Media        `json:"picture"`
	Accepted  bool          `json:"accepted"`
	Pinned    bool          `json:"pinned"`
	CreatedAt time.Time     `json:"created_at"`
	EditedAt  time.Time     `json:"edited_at"`
	Counts    CommentCounts `json:"counts"`
	Viewer    Marks         `json:"viewer"`
}

// Path is the comment's route.
func (c Comment) Path() string { return "/comments/" + c.ID }

// CommentCounts are a comment's totals.
type CommentCounts struct {
	Replies int `json:"replies"`
	Likes   int `json:"likes"`
}
