package server

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/infra/repeat"
	"plaza/internal/infra/timer"
)

// KeyHeader carries the key that makes a write safe to send again.
const KeyHeader = "Idempotency-Key"

// The length of a key, in bytes. It also encrypts the stored answer, so it must be hard to guess.
const (
	MinKey = 20
	MaxKey = 255
)

const (
	// A repeat waits this long for the first request's answer.
	repeatWait = 20 * time.Second
	// A keyed upload that has no answer after this long counts as interrupted.
	keyedStreamTimeout = 10 * time.Minute
	// A larger answer is stored only briefly, which bounds the table.
	largeAnswer = 32 << 10
)

var errKey = fault.New(fault.Malformed, "invalid_idempotency_key",
	"An Idempotency-Key is a random value of {min} to {max} characters, such as a UUID.").
	With("min", MinKey).With("max", MaxKey)

// Submission says which write a request is. One without a Key is simply run.
type Submission struct {
	Key    string
	Sender string // only the same sender gets the answer again
	// Receipt is set for a plain form, whose Key is shared by all forms of its page. The
	// browser gets this cookie with the answer, and returns it with its next form.
	Receipt *http.Cookie
}

// answer is a whole response.
type answer struct {
	Status int
	Header http.Header
	Body   []byte
	File   []byte // the fingerprint of what a Stream route received
}

// recorder buffers a response until it has been stored.
type recorder struct {
	http.ResponseWriter

	answer answer
}

func (r *recorder) Header() http.Header         { return r.answer.Header }
func (r *recorder) WriteHeader(status int)      { r.answer.Status = status }
func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *recorder) Write(b []byte) (int, error) {
	r.answer.Body = append(r.answer.Body, b...)
	return len(b), nil
}

// serveOnce runs the handler of a write, unless the same write has been answered before.
func (e *endpoint) serveOnce(x *exchange, r *http.Request, handler http.HandlerFunc) error {
	submission, err := e.surface.Submission(x, r, e.route)
	if err != nil {
		return err
	}
	if submission.Key == "" {
		handler(x, r)
		return nil
	}
	request, err := e.describe(x, r, submission)
	if err != nil {
		return err
	}

	// A double click cancels the first request, whose work and answer must still be completed.
	deadline, _ := r.Context().Deadline()
	ctx, cancel := context.WithDeadline(context.WithoutCancel(r.Context()), deadline)
	defer cancel()
	claim, stored, err := e.surface.Repeats.Begin(ctx, request)
	for started := time.Now(); errors.Is(err, repeat.ErrRunning) && time.Since(started) < repeatWait; {
		if err := x.pause(r.Context(), min(10*time.Millisecond+time.Since(started)/4, time.Second)); err != nil {
			return err
		}
		claim, stored, err = e.surface.Repeats.Begin(ctx, request)
	}
	if err != nil {
		return err
	}

	reply := &recorder{ResponseWriter: x, answer: answer{Status: http.StatusOK, Header: http.Header{}}}
	if claim == nil {
		if err := gob.NewDecoder(bytes.NewReader(stored)).Decode(&reply.answer); err != nil {
			return fmt.Errorf("decode a stored answer: %w", err)
		}
		if e.route.Stream {
			if err := e.requireSameFile(x, r, submission, reply.answer); err != nil {
				return err
			}
		}
	} else {
		e.run(handler, reply, r.WithContext(ctx))
		// The work is done, so its answer goes out even if it cannot be stored.
		x.err = errors.Join(x.err, x.storeAnswer(ctx, claim, reply, submission.Receipt))
	}
	maps.Copy(x.Header(), reply.answer.Header)
	Send(x, reply.answer.Status, reply.answer.Body)
	return nil
}

func (e *endpoint) run(handler http.HandlerFunc, reply *recorder, r *http.Request) {
	if e.route.Stream {
		finish := fingerprintBody(r)
		defer func() { reply.answer.File = finish() }()
	}
	handler(reply, r)
}

func (e *endpoint) describe(x *exchange, r *http.Request, s Submission) (repeat.Request, error) {
	if len(s.Key) < MinKey || len(s.Key) > MaxKey {
		return repeat.Request{}, errKey
	}
	// A file is too large to read ahead, so its length stands for it until it has a fingerprint.
	body, timeout := fmt.Append(nil, r.ContentLength), keyedStreamTimeout
	if !e.route.Stream {
		read, err := ReadBody(x, r, e.route.MaxBody)
		if err != nil {
			return repeat.Request{}, err
		}
		body, timeout = read, requestTimeout+5*time.Second
	}
	request := repeat.Request{
		Key:     repeat.Digest([]byte(s.Sender), []byte(s.Key)),
		Content: repeat.Digest([]byte(r.Method), []byte(r.URL.RequestURI()), body),
		Timeout: timeout,
	}
	if s.Receipt != nil {
		request.Key, request.Receipt = repeat.Digest(request.Key, request.Content), s.Receipt.Value
		if previous, err := r.Cookie(s.Receipt.Name); err == nil {
			request.Previous = previous.Value
		}
	}
	return request, nil
}

// pause waits without counting as a request that is being worked on.
func (x *exchange) pause(ctx context.Context, length time.Duration) error {
	if semaphore := x.slot.semaphore; semaphore != nil {
		x.slot.release()
		defer x.slot.acquire(semaphore)
	}
	return timer.Sleep(ctx, length)
}

// storeAnswer stores the answer of a write that worked. One that was refused may be tried again.
func (x *exchange) storeAnswer(ctx context.Context, claim *repeat.Claim, reply *recorder, receipt *http.Cookie) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if reply.answer.Status >= http.StatusBadRequest {
		return claim.Release(ctx)
	}
	if receipt != nil {
		http.SetCookie(reply, receipt)
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(reply.answer); err != nil {
		return fmt.Errorf("encode an answer: %w", err)
	}
	life := repeat.LongLife
	if !x.viewer.SignedIn() || encoded.Len() > largeAnswer {
		life = repeat.ShortLife
	}
	return claim.Finish(ctx, encoded.Bytes(), life)
}
