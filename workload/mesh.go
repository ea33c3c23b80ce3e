package workload

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Want is the form in which a lookup wants a peer's address.
type Want string

// Forms of address.
const (
	WantURL  Want = "url"  // http://HOST:PORT
	WantHost Want = "host" // needs no port
	WantPort Want = "port"
)

// A MeshLookup asks for the address of a peer, and may name one of its ports.
type MeshLookup struct {
	Identity string
	Want     Want
	PortName *string
}

// A Peer is a deployed workload.
type Peer struct {
	Identity string
	// Host is the name under which it is reached. Empty means its identity.
	Host  string
	Ports []Port
}

// Peer returns s as its peers see it.
func (s *Spec) Peer() Peer { return Peer{Identity: s.Expose.Mesh.Identity, Ports: s.Expose.Mesh.Ports} }

// Reasons why a lookup fails. Test a [MeshError] for them with [errors.Is].
var (
	ErrNotDeployed   = errors.New("is not deployed")
	ErrLookup        = errors.New("could not be looked up")
	ErrNoSuchPort    = errors.New("has no port named")
	ErrNoPorts       = errors.New("has no ports")
	ErrAmbiguousPort = errors.New("has several ports and none is named http, so name one")
	ErrNoNumber      = errors.New("gives no number to the port")
)

// A MeshError is a lookup that failed.
type MeshError struct {
	Identity string
	Reason   error    // one of the Err values of this package
	Port     string   // the name that was asked for or chosen, if any
	Ports    []string // the names that the peer has, sorted
	Cause    error    // with ErrLookup
}

func (e *MeshError) Error() string {
	text := fmt.Sprintf("peer %q %v", e.Identity, e.Reason)
	if errors.Is(e.Reason, ErrNoSuchPort) || errors.Is(e.Reason, ErrNoNumber) {
		text += " " + strconv.Quote(e.Port)
	}
	if e.Cause != nil {
		text += ": " + e.Cause.Error()
	} else if len(e.Ports) > 0 {
		text += " (it has " + strings.Join(e.Ports, ", ") + ")"
	}
	return text
}

// Unwrap returns the reason, and the cause if there is one.
func (e *MeshError) Unwrap() []error {
	if e.Cause == nil {
		return []error{e.Reason}
	}
	return []error{e.Reason, e.Cause}
}

// PortNames returns the name of each port. A sole unnamed port is http, and any other takes its number.
func PortNames(ports []Port) []string {
	names := make([]string, len(ports))
	for i, p := range ports {
		switch {
		case p.Name != nil:
			names[i] = *p.Name
		case len(ports) == 1:
			names[i] = "http"
		case p.Number != nil:
			names[i] = strconv.Itoa(int(*p.Number))
		}
	}
	return names
}

// SelectPort returns the position in peer.Ports of the port that a lookup gets,
// which has a number. A named lookup never falls back. An unnamed one takes the
// sole port, else the one named http, and never just the first. The error is a [*MeshError].
func SelectPort(peer Peer, name *string) (int, error) {
	names := PortNames(peer.Ports)
	failure := &MeshError{Identity: peer.Identity, Ports: slices.Sorted(slices.Values(names))}
	chosen := -1
	switch {
	case name != nil:
		chosen = slices.Index(names, *name)
		failure.Reason = ErrNoSuchPort
		failure.Port = *name
	case len(names) == 0:
		failure.Reason = ErrNoPorts
	case len(names) == 1:
		chosen = 0
	default:
		chosen = slices.Index(names, "http")
		failure.Reason = ErrAmbiguousPort
	}
	if chosen >= 0 && peer.Ports[chosen].Number != nil {
		return chosen, nil
	}
	if chosen >= 0 {
		failure.Reason = ErrNoNumber
		failure.Port = names[chosen]
	}
	return -1, failure
}

// A Directory finds deployed peers.
type Directory interface {
	// Peer returns the peer with an identity, or nil if it is not deployed.
	Peer(ctx context.Context, identity string) (*Peer, error)
}

// Peers is a [Directory] that holds a fixed list.
type Peers []Peer

// Peer returns the peer with an identity, or nil.
func (ps Peers) Peer(_ context.Context, identity string) (*Peer, error) {
	if i := slices.IndexFunc(ps, func(p Peer) bool { return p.Identity == identity }); i >= 0 {
		return &ps[i], nil
	}
	return nil, nil
}

// Resolve returns the text that a lookup gives. The error is a [*MeshError].
func (l MeshLookup) Resolve(ctx context.Context, directory Directory) (string, error) {
	peer, err := directory.Peer(ctx, l.Identity)
	if err != nil {
		return "", &MeshError{Identity: l.Identity, Reason: ErrLookup, Cause: err}
	}
	if peer == nil {
		return "", &MeshError{Identity: l.Identity, Reason: ErrNotDeployed}
	}
	host := peer.Host
	if host == "" {
		host = peer.Identity
	}
	if l.Want == WantHost {
		return host, nil
	}
	i, err := SelectPort(*peer, l.PortName)
	if err != nil {
		return "", err
	}
	port := strconv.Itoa(int(*peer.Ports[i].Number))
	if l.Want == WantPort {
		return port, nil
	}
	return "http://" + host + ":" + port, nil
}

// ResolveEnv returns env with each mesh lookup turned into a literal. Literals
// and secrets pass through untouched. It stops at the first lookup that fails.
func ResolveEnv(ctx context.Context, env []EnvVar, directory Directory) ([]EnvVar, error) {
	resolved := slices.Clone(env)
	for i, v := range env {
		if v.FromMesh != nil {
			text, err := v.FromMesh.Resolve(ctx, directory)
			if err != nil {
				return nil, err
			}
			resolved[i] = EnvVar{Name: v.Name, Literal: &text}
		}
	}
	return resolved, nil
}
