package bench

import (
	"context"
	"fmt"
	"os/exec"
	"time"

	"golang.org/x/sync/errgroup"
)

// failure is the panic that ends a run.
type failure struct{ error }

func fatalf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

func check(err error, doing string) {
	if err != nil {
		fatalf("%s: %w", doing, err)
	}
}

// catch returns the error with which f has failed, if any.
func catch(f func()) (err error) {
	defer func() {
		v := recover()
		if failed, ok := v.(failure); ok {
			err = failed.error
		} else if v != nil {
			panic(v)
		}
	}()
	f()
	return nil
}

func output(cmd *exec.Cmd) []byte {
	printed, err := cmd.CombinedOutput()
	if err != nil {
		fatalf("%s: %w: %.2000s", cmd, err, printed)
	}
	return printed
}

// guard is the body of a goroutine. If f fails, the site's other goroutines end too.
func (s *site) guard(f func()) {
	if err := catch(f); err != nil {
		s.cancel(err)
	}
}

func (s *site) checkRunning() {
	if err := context.Cause(s.ctx); err != nil {
		panic(failure{err})
	}
}

// parallel calls do for 0 to n-1, at most limit at a time.
func (s *site) parallel(n, limit int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(limit)
	for i := 0; i < n && s.ctx.Err() == nil; i++ {
		group.Go(func() error {
			s.guard(func() { do(i) })
			return nil
		})
	}
	_ = group.Wait() // a failure has cancelled the context
	s.checkRunning()
}

func (s *site) together(all ...func()) { s.parallel(len(all), len(all), func(i int) { all[i]() }) }

// A loop is something to do again and again. It is told how often it has run.
type loop struct {
	pause time.Duration
	do    func(n int)
}

// during runs each loop at least once, and until work has returned.
func (s *site) during(work func(), loops ...loop) {
	ctx, finish := context.WithCancel(s.ctx)
	all := []func(){func() {
		defer finish()
		work()
	}}
	for _, l := range loops {
		all = append(all, func() {
			for n := 0; n == 0 || ctx.Err() == nil; n++ {
				l.do(n)
				select {
				case <-ctx.Done():
				case <-time.After(l.pause):
				}
			}
		})
	}
	s.together(all...)
}

func (s *site) sleep(d time.Duration) {
	select {
	case <-s.ctx.Done():
		s.checkRunning()
	case <-time.After(d):
	}
}

// await polls until done says so, and fails after a limit.
func (s *site) await(what string, limit, pause time.Duration, done func() bool) {
	for began := time.Now(); !done(); s.sleep(pause) {
		if time.Since(began) > limit {
			fatalf("waited %v for %s", limit, what)
		}
	}
}
