package outbox

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
)

var errAbandoned = errors.New("the process stopped each time it ran this job")

// deliver runs the subscribers of one class. It records in each job which consumers failed, and which are left to
// other workers.
func (o *Outbox) deliver(ctx context.Context, class Class, jobs []*job) {
	ctx, cancel := context.WithTimeout(ctx, class.timeout())
	defer cancel()
	byTopic := map[string][]*job{}
	for _, j := range jobs {
		if j.attempts > maxAttempts {
			j.fail(j.consumer, errAbandoned)
			continue
		}
		byTopic[j.topic] = append(byTopic[j.topic], j)
		o.requeueUnknown(j)
	}
	for topic, jobs := range byTopic {
		_, scheduled := o.periods[topic]
		for _, s := range o.subscribers[topic] {
			var own []*job
			for _, j := range jobs {
				switch {
				case j.consumer != "" && j.consumer != s.consumer:
				case scheduled || s.class.within(class) == class:
					own = append(own, j)
				default:
					j.requeue(s.consumer, s.class)
				}
			}
			s.deliver(ctx, own)
		}
	}
}

// requeueUnknown keeps an event for the consumers that only a newer version has.
func (o *Outbox) requeueUnknown(j *job) {
	for consumer := range strings.FieldsSeq(j.consumers) {
		known := slices.ContainsFunc(o.subscribers[j.topic], func(s subscriber) bool { return s.consumer == consumer })
		if !known {
			j.requeue(consumer, j.class)
		}
	}
}

// deliver halves a batch that fails, so that one bad event holds up no other.
func (s subscriber) deliver(ctx context.Context, jobs []*job) {
	if len(jobs) == 0 {
		return
	}
	err := s.call(ctx, jobs)
	switch {
	case err == nil:
	case errors.Is(context.Cause(ctx), errStopping):
		for _, j := range jobs {
			j.requeue(s.consumer, j.class)
		}
	case len(jobs) == 1:
		jobs[0].fail(s.consumer, err)
	default:
		s.deliver(ctx, jobs[:len(jobs)/2])
		s.deliver(ctx, jobs[len(jobs)/2:])
	}
}

func (s subscriber) call(ctx context.Context, jobs []*job) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic: %v\n%s", v, debug.Stack())
		}
	}()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return s.handle(ctx, jobs)
}

func (j *job) fail(consumer string, err error) {
	if j.failures == nil {
		j.failures = map[string]error{}
	}
	j.failures[consumer] = err
}

func (j *job) requeue(consumer string, class Class) {
	if j.requeued == nil {
		j.requeued = map[string]Class{}
	}
	j.requeued[consumer] = class
}
