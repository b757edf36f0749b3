package bench

import (
	"context"
	"io"
	"net"
	"sync"
)

// A balancer hands connections to the web nodes in turn. One wrk can then drive them all
// from one plan, which keeps the buyers on every node at the same drop.
type balancer struct {
	addr string
	stop func() // returns once every connection is closed
}

func startBalancer(ctx context.Context, nodes []string) (*balancer, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	closeWith(ctx, listener)
	var running sync.WaitGroup
	running.Go(func() {
		for n := 0; ; n++ {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { forward(ctx, client, nodes[n%len(nodes)]) })
		}
	})
	return &balancer{listener.Addr().String(), func() { cancel(); running.Wait() }}, nil
}

// forward reports nothing: its client sees any failure as a broken connection.
func forward(ctx context.Context, client net.Conn, addr string) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	closeWith(ctx, client)
	node, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return
	}
	closeWith(ctx, node)
	var copying sync.WaitGroup
	for to, from := range map[net.Conn]net.Conn{node: client, client: node} {
		copying.Go(func() {
			_, _ = io.Copy(to, from)
			cancel()
		})
	}
	copying.Wait()
}

func closeWith(ctx context.Context, c io.Closer) {
	context.AfterFunc(ctx, func() { _ = c.Close() })
}
