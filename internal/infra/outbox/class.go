package outbox

import (
	"context"
	"slices"
	"time"
)

// Class says which workers run a job. Each class has workers of its own, so slow work never delays urgent work.
// Its name is stored.
type Class string

// The classes.
const (
	Deadline     Class = "deadline"     // deadlines and payments
	Code         Class = "code"         // mail that someone is waiting for: codes, resets and activations
	Mail         Class = "mail"         // other personal mail
	Notification Class = "notification" // notifications, feeds and other quick reactions to what members do
	Bulk         Class = "bulk"         // indexing, erasing, counting and clean-ups
)

// classes lists them, the most urgent first.
var classes = []Class{Deadline, Code, Mail, Notification, Bulk}

const (
	workers   = 2 // of each class
	batchSize = 500
)

// batch is how many rows a worker claims at once.
func (c Class) batch() int {
	switch c {
	case Code, Mail:
		return 1 // each can hang by itself
	case Bulk:
		return 100
	default:
		return batchSize
	}
}

// timeout is how long the handlers of a batch may take.
func (c Class) timeout() time.Duration {
	if c == Bulk {
		return 10 * time.Minute
	}
	return 25 * time.Second
}

// within gives the class in which a subscriber of class c runs when the work that caused its event was of class cause.
// The thousands of events that an import or an erasure emits must not queue ahead of a member's notification.
func (c Class) within(cause Class) Class {
	if c == Notification && cause == Bulk {
		return Bulk
	}
	return c
}

func moreUrgent(a, b Class) bool {
	return slices.Index(classes, a) < slices.Index(classes, b)
}

type classKey struct{}

// InBulk marks work, such as an import, whose events can wait for the bulk workers. Bulk jobs are marked already.
func InBulk(ctx context.Context) context.Context {
	return context.WithValue(ctx, classKey{}, Bulk)
}

func classOf(ctx context.Context) Class {
	class, _ := ctx.Value(classKey{}).(Class)
	return class
}
