package access

import (
	"errors"
	"strings"
	"testing"

	"plaza/internal/core/fault"
)

// In the table, "always" is by link and in lists, "link" by link only, and "-" never.
const truth = `
	state     visibility  author  visitor stranger follower unapproved followed mutual  blocking blocked  both banned
	published public      always  always  always   always   always     always   always  -        -        -    -
	published unlisted    always  link    link     link     link       link     link    -        -        -    -
	published followers   always  -       -        always   -          -        always  -        -        -    -
	published private     always  -       -        -        -          -        -       -        -        -    -
	published withheld    always  -       -        -        -          -        -       -        -        -    -
	published unknown     always  -       -        -        -          -        -       -        -        -    -
	draft     public      link    -       -        -        -          -        -       -        -        -    -
	draft     unlisted    link    -       -        -        -          -        -       -        -        -    -
	draft     followers   link    -       -        -        -          -        -       -        -        -    -
	draft     private     link    -       -        -        -          -        -       -        -        -    -
	deleted   public      -       -       -        -        -          -        -       -        -        -    -
	deleted   unlisted    -       -       -        -        -          -        -       -        -        -    -
	deleted   followers   -       -       -        -        -          -        -       -        -        -    -
	deleted   private     -       -       -        -        -          -        -       -        -        -    -
	unknown   public      -       -       -        -        -          -        -       -        -        -    -`

func TestWhoSeesWhatIsTheSameForEveryRole(t *testing.T) {
	const author, other = 1, 2
	viewers := map[string]struct {
		Viewer
		Relation
	}{
		"author":     {Viewer{ID: author}, Relation{}},
		"visitor":    {},
		"stranger":   {Viewer{ID: other}, Relation{}},
		"follower":   {Viewer{ID: other}, Relation{Following: true, ApprovedBy: true}},
		"unapproved": {Viewer{ID: other}, Relation{Following: true}},
		"banned":     {Viewer{ID: other}, Relation{Following: true, ApprovedBy: true, Hidden: true}},
		"followed":   {Viewer{ID: other}, Relation{FollowedBy: true}},
		"mutual":     {Viewer{ID: other}, Relation{Following: true, ApprovedBy: true, FollowedBy: true}},
		// A block wins even over a follow that it should have ended.
		"blocking": {Viewer{ID: other}, Relation{Blocking: true, Following: true, ApprovedBy: true}},
		"blocked":  {Viewer{ID: other}, Relation{BlockedBy: true, Following: true, ApprovedBy: true}},
		"both":     {Viewer{ID: other}, Relation{Blocking: true, BlockedBy: true}},
	}
	rows := strings.Split(strings.TrimSpace(truth), "\n")
	columns := strings.Fields(rows[0])[2:]
	for _, row := range rows[1:] {
		cells := strings.Fields(row)
		post := Post{Author: author, State: State(cells[0]), Visibility: Visibility(cells[1]), Key: "key"}
		for i, name := range columns {
			v, want := viewers[name], cells[2+i]
			v.Key = "key"
			for _, v.Role = range []Role{Member, Seller, Moderator, Admin} {
				byLink, byList := post.Sight(v.Viewer, v.Relation, ByLink) == Whole, post.Sight(v.Viewer, v.Relation,
					ByList) == Whole
				if byLink != (want != "-") || byList != (want == "always") {
					t.Errorf("%s (%s) sees a %s %s post by link: %t, in lists: %t; want %s",
						name, v.Role, post.State, post.Visibility, byLink, byList, want)
				}
			}
		}
	}
}

func TestAPaidPostIsATeaserForAllButItsPayers(t *testing.T) {
	paid := Post{Author: 1, State: Published, Visibility: Paid}
	for rel, want := range map[Relation]Sight{
		{}: Teaser, {Following: true, ApprovedBy: true}: Teaser, {Paying: true}: Whole,
		{Paying: true, BlockedBy: true}: Hidden, {Paying: true, Hidden: true}: Hidden,
	} {
		for _, via := range []Via{ByLink, ByRecord, ByList} {
			if got := paid.Sight(Viewer{ID: 2, Role: Admin}, rel, via); got != want {
				t.Errorf("%+v gets %d, want %d", rel, got, want)
			}
		}
	}
}

func TestAVisitorIsNotTheAuthorOfAPostWithoutOne(t *testing.T) {
	if (Post{State: Published, Visibility: Private}).Sight(Viewer{}, Relation{}, ByLink) != Hidden {
		t.Error("a visitor sees a private post")
	}
}

func TestOnlyAVisitorIsAskedToSignIn(t *testing.T) {
	visitor, member := (Viewer{}).Require(), (Viewer{ID: 1}).Require()
	if !errors.Is(visitor, fault.ErrSignIn) || member != nil {
		t.Errorf("visitor: %v, member: %v", visitor, member)
	}
}

func TestOnlyTheAudiencesThatAnAuthorChoosesParse(t *testing.T) {
	for _, want := range []Visibility{Public, Unlisted, Followers, Paid, Private} {
		if got, err := ParseVisibility(string(want)); got != want || err != nil {
			t.Errorf("%s: %q, %v", want, got, err)
		}
	}
	for _, s := range []string{"", "Public", "friends"} {
		if _, err := ParseVisibility(s); !errors.Is(err, fault.ErrChoice) || fault.From(err).Field != "visibility" {
			t.Errorf("%q: %v", s, err)
		}
	}
}

func TestAnUnlistedPostOpensOnlyWithItsKey(t *testing.T) {
	for _, c := range []struct {
		stored, shown string
		want          Sight
	}{
		{"key", "key", Whole}, {"key", "", Hidden}, {"key", "kex", Hidden}, {"key", NoKey, Hidden},
		{"", "", Hidden}, {NoKey, "", Whole},
	} {
		post := Post{Author: 1, State: Published, Visibility: Unlisted, Key: c.stored}
		if got := post.Sight(Viewer{Key: c.shown}, Relation{}, ByLink); got != c.want {
			t.Errorf("the key %q for %q gives %d, want %d", c.shown, c.stored, got, c.want)
		}
	}
}

func TestAnUnknownActIsRefusedToTheMutedAndTheBanned(t *testing.T) {
	const unknown = Act(99)
	for _, v := range []Viewer{{ID: 1, Mute: &Sanction{}}, {ID: 1, Ban: &Sanction{}}} {
		if v.May(unknown) == nil {
			t.Errorf("%+v may", v)
		}
	}
}
