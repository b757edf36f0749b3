package bench

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const floorBytes = 4 << 10

// ServeFloor answers every request with the same 4 KB, or a short link with the same 302, until
// the context ends. No server built on net/http can do less for such a reply.
func ServeFloor(ctx context.Context, addr string) error {
	body, length := bytes.Repeat([]byte("x"), floorBytes), strconv.Itoa(floorBytes)
	location := targetOf("FIXED")
	server := &http.Server{Addr: addr, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/s/") {
			w.Header().Set("Location", location)
			w.WriteHeader(http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("Content-Length", length)
		_, _ = w.Write(body) // wrk hangs up on the requests in flight when its time is over
	})}
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Close()
	}
}

// A floor is a process that runs ServeFloor.
type floor struct {
	*process
	addr string
}

func startFloor(ctx context.Context, command []string, dir string) (*floor, error) {
	if len(command) == 0 {
		return nil, errors.New("no command is given to serve the floor")
	}
	addrs, err := freeAddresses(1)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(command[0], slices.Concat(command[1:], addrs)...)
	p, err := startProcess(ctx, "the floor", cmd, filepath.Join(dir, "floor.log"), newClient(addrs[0]))
	if err != nil {
		return nil, err
	}
	return &floor{p, addrs[0]}, nil
}
