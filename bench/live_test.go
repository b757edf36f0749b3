package bench

import (
	"slices"
	"testing"
)

func TestSpreadHasTenSocketsAMemberWithinTheLimit(t *testing.T) {
	for _, members := range []int{10, 37, 1000} {
		talkers, sockets := spread(members)
		total := 0
		for _, n := range sockets {
			total += n
		}
		if total != 10*members || talkers < 2 || talkers%2 != 0 || slices.Max(sockets) > 20 ||
			slices.Max(sockets[:talkers]) != 2 {
			t.Errorf("%d members: %d talk, with the sockets %v", members, talkers, sockets)
		}
	}
}

func TestAMessageMayNotArriveTwice(t *testing.T) {
	var k socket
	note := func() { k.note([]byte(`{"type":"message","data":{"body":"7 hello"}}`)) }
	if first, second := catch(note), catch(note); first != nil || second == nil {
		t.Errorf("first: %v; second: %v", first, second)
	}
}

func TestLikesMustEqualWhatTheAuthorWasTold(t *testing.T) {
	p := post{ID: "1"}
	p.Counts.Likes = 2
	for told, ok := range map[int]bool{0: false, 1: false, 2: true, 3: false} {
		notifications := []notification{
			{Kind: "like", ActorCount: told, Post: created{"1"}}, {Kind: "comment", ActorCount: 1, Post: created{"1"}},
		}
		err := catch(func() { compareLikes([]post{p}, notifications, 0) })
		if (err == nil) != ok {
			t.Errorf("told of %d: %v", told, err)
		}
	}
}
