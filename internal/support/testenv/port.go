package testenv

import (
	"context"
	"math/rand/v2"
	"net"
	"strconv"
)

// FreePort returns a port on loopback for a server that is slow to start. It lies below
// those that the system hands out, so no other test's socket gets it meanwhile.
func FreePort() (port string, err error) {
	const lowest, count, attempts = 10000, 10000, 100 // scripts/kube-up takes those above
	for range attempts {
		port = strconv.Itoa(lowest + rand.N(count))
		var listener net.Listener
		if listener, err = new(net.ListenConfig).Listen(context.Background(), "tcp", net.JoinHostPort("127.0.0.1", port)); err == nil {
			return port, listener.Close()
		}
	}
	return "", err
}
