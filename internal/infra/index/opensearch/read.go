package opensearch

import (
	"context"
	"errors"
	"net/http"
	"time"

	"plaza/internal/infra/timer"
)

// An index has its aliases a moment before its shard has started.
const (
	startPause = 50 * time.Millisecond
	startWait  = 10 * time.Second
)

// read asks the live index. within finds a failure that is inside a reply. A
// missing index is asked twice, since a rebuild may just have moved the alias.
func read[Reply any](
	ctx context.Context, x *Index, action string, body any, within func(Reply) *serverError,
) (Reply, error) {
	missed := false
	for deadline := time.Now().Add(startWait); ; {
		var reply Reply
		err := x.call(ctx, http.MethodPost, "/"+x.live+action, body, &reply)
		if r := within(reply); r != nil {
			err = r
		}
		switch {
		case isMissing(err) && !missed:
			missed = true
		case isStarting(err) && time.Now().Before(deadline):
			if timer.Sleep(ctx, startPause) != nil {
				return reply, err
			}
		default:
			return reply, err
		}
	}
}

func isStarting(err error) bool {
	r, ok := errors.AsType[*serverError](err)
	return ok && (r.Type == "no_shard_available_action_exception" || r.Type == "illegal_index_shard_state_exception")
}
