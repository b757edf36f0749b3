package redis

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"time"

	"github.com/redis/rueidis"
)

// callTimeout is what a hanging server costs the requests that meet it first.
const callTimeout = time.Second

// Script is a Lua program that returns a list of strings. Lua's numbers hold only
// 53 bits, so ids pass through it as strings.
type Script struct{ source, hash string }

// NewScript declares a script.
func NewScript(source string) Script {
	sum := sha1.Sum([]byte(source))
	return Script{source: source, hash: hex.EncodeToString(sum[:])}
}

// Call is one run of a script.
type Call struct{ Keys, Args []string }

// Run runs a script once for each call, in one round trip to each server, and
// returns their replies. It has a deadline of its own and outlives ctx: an update
// that follows a commit must not be dropped because the caller has left.
func (c *Client) Run(ctx context.Context, script Script, calls ...Call) ([][]string, error) {
	if len(calls) == 0 {
		return nil, nil
	}
	s := c.session.Load()
	if s == nil || s.failing.Load() {
		return nil, ErrUnavailable
	}
	replies, err := s.run(ctx, script, calls)
	if err != nil && s.failing.CompareAndSwap(false, true) {
		c.log.Warn("a call to Redis failed", "error", err)
	}
	return replies, err
}

// Update is Run for a change that the copies must not miss. If it fails, it ends
// the epoch and returns no replies.
func (c *Client) Update(ctx context.Context, script Script, calls ...Call) [][]string {
	replies, err := c.Run(ctx, script, calls...)
	if err != nil {
		c.InvalidateAll()
	}
	return replies
}

func (s *session) run(ctx context.Context, script Script, calls []Call) ([][]string, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	commands := make(rueidis.Commands, len(calls))
	for i, call := range calls {
		commands[i] = s.B().Evalsha().Sha1(script.hash).Numkeys(int64(len(call.Keys))).Key(call.Keys...).
			Arg(call.Args...).Build()
	}
	results := s.DoMulti(ctx, commands...)

	var unknown []int // the calls that went to a server which has not seen the script yet
	var again rueidis.Commands
	for i, result := range results {
		if refusal, is := errors.AsType[*rueidis.RedisError](result.Error()); is && refusal.IsNoScript() {
			unknown = append(unknown, i)
			again = append(again,
				s.B().Eval().Script(script.source).Numkeys(int64(len(calls[i].Keys))).Key(calls[i].Keys...).
					Arg(calls[i].Args...).Build())
		}
	}
	for i, result := range s.DoMulti(ctx, again...) {
		results[unknown[i]] = result
	}

	replies := make([][]string, len(calls))
	for i, result := range results {
		reply, err := result.AsStrSlice()
		if err != nil && !rueidis.IsRedisNil(err) {
			return nil, err
		}
		replies[i] = reply
	}
	return replies, nil
}
