// Package site names the addresses of the site's pages, from its root.
package site

import (
	"net/url"
	"strings"

	"plaza/internal/core/id"
)

// Absolute puts base before an address from the site's root, and leaves a CDN's as it is.
func Absolute(base, address string) string {
	if strings.HasPrefix(address, "/") {
		return base + address
	}
	return address
}

// Post is the address of a post that never changes, and the folder of its other pages.
func Post(post id.ID) string { return "/p/" + post.String() }

// PostWithSlug is the address that a post is shown and shared under.
func PostWithSlug(post id.ID, slug string) string {
	if slug == "" {
		return Post(post)
	}
	return Post(post) + "/" + url.PathEscape(slug)
}

// Page is the address of one of the site's own pages.
func Page(slug string) string { return "/pages/" + url.PathEscape(slug) }

// Series is the address of a series of posts.
func Series(series id.ID) string { return "/series/" + series.String() }

// Comment is the address of a comment with its replies.
func Comment(comment id.ID) string { return "/c/" + comment.String() }

// Profile is the address of a member's page.
func Profile(username string) string { return "/u/" + url.PathEscape(username) }

// Mention is the address of a profile that still finds the member after a rename.
func Mention(username string, member id.ID) string {
	return Profile(username) + "?id=" + member.String()
}

// Avatar is the address of a member's generated picture.
func Avatar(member id.ID) string { return "/avatars/" + member.String() + ".svg" }

// Banner is the address of a member's generated banner.
func Banner(member id.ID) string { return "/banners/" + member.String() + ".svg" }

// Media is the address of an upload's main file, and the folder of its others.
func Media(media id.ID) string { return "/media/" + media.String() }

// Drop is the address of a drop.
func Drop(drop id.ID) string { return "/drops/" + drop.String() }

// Income is a seller's page of their ledger, and of the refunds that they owe.
const Income = "/studio/income"

// Subscribe is the page on which a member chooses how to pay for a tier.
func Subscribe(tier id.ID) string { return "/tiers/" + tier.String() + "/subscribe" }

// Subscription is the address of a paid subscription.
func Subscription(subscription id.ID) string { return "/subscriptions/" + subscription.String() }

// Order is the address of an order.
func Order(order id.ID) string { return "/orders/" + order.String() }

// Tag is the address of a tag's posts.
func Tag(name string) string { return "/tags/" + url.PathEscape(name) }

// Section is the address of a section's posts.
func Section(slug string) string { return "/sections/" + url.PathEscape(slug) }

// Atom is the address of the feed of a page: the root, a profile or a tag.
func Atom(page string) string { return strings.TrimSuffix(page, "/") + "/feed.atom" }

// Chat is the address of the reader's conversation with a member.
func Chat(username string) string { return "/messages/" + url.PathEscape(username) }

// WithKey adds the key of an unlisted post to an address, unless it is empty.
func WithKey(address, key string) string {
	if key == "" {
		return address
	}
	address, fragment, hasFragment := strings.Cut(address, "#")
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	address += separator + "key=" + url.QueryEscape(key)
	if hasFragment {
		address += "#" + fragment
	}
	return address
}

// Tiers is the page of what a creator sells by the month or the year.
func Tiers(username string) string { return Profile(username) + "/tiers" }

// PrivateAtom is a payer's own feed of a creator's posts.
func PrivateAtom(username, token string) string { return Atom(Profile(username)) + "?token=" + token }
