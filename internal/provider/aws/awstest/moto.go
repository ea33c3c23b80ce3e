// Package awstest is an AWS on loopback for tests: moto's server behind a shim
// that adds Cloud Control, fills moto's gaps, records requests and injects faults.
//
// A package starts one [Moto], and each test opens a [Cloud], which is an account of its own.
package awstest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// A Moto is moto's server, started when it is first needed. The zero Moto is ready to use.
type Moto struct {
	mu      sync.Mutex
	url     string
	process *exec.Cmd
	exited  chan struct{}
}

// Require skips t unless moto is installed.
func Require(t testing.TB) {
	t.Helper()
	testenv.Program(t, "moto_server")
}

// URL returns the address of the server.
func (m *Moto) URL() (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.url != "" {
		return m.url, nil
	}
	program, ok := testenv.Find("moto_server")
	if !ok {
		return "", errors.New("moto_server is not installed")
	}
	port, err := testenv.FreePort()
	if err != nil {
		return "", err
	}
	address := net.JoinHostPort("127.0.0.1", port)
	process := exec.CommandContext(context.Background(), program, "-H", "127.0.0.1", "-p", port)
	process.Env = append(os.Environ(), "AWS_EC2_METADATA_DISABLED=true", "MOTO_EC2_LOAD_DEFAULT_AMIS=false")
	if err := process.Start(); err != nil {
		return "", err
	}
	exited := make(chan struct{})
	go func() {
		_ = process.Wait() // it ends by being killed
		close(exited)
	}()
	m.process = process
	m.exited = exited
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); {
		if connection, err := new(net.Dialer).DialContext(context.Background(), "tcp", address); err == nil {
			m.url = "http://" + address
			return m.url, connection.Close()
		}
		select {
		case <-exited:
			return "", fmt.Errorf("moto_server ended at once: %s", process.ProcessState)
		case <-time.After(100 * time.Millisecond):
		}
	}
	return "", errors.New("moto_server did not start listening")
}

// Stop ends the server, if it was started.
func (m *Moto) Stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.process != nil {
		_ = m.process.Process.Kill() // it may have ended already
		<-m.exited
		m.process = nil
		m.url = ""
	}
}
