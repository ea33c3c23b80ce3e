// Package imageref takes apart references to container images, without judging them.
package imageref

import "strings"

// Parts are those of a reference. Those that it lacks are empty.
type Parts struct{ Name, Tag, Digest string }

// Split takes apart a reference such as registry:5000/app:1.2@sha256:….
func Split(reference string) (p Parts) {
	p.Name, p.Digest, _ = strings.Cut(reference, "@")
	// A colon before the last slash is that of a registry's port.
	if colon := strings.LastIndex(p.Name, ":"); colon > strings.LastIndex(p.Name, "/") {
		p.Tag = p.Name[colon+1:]
		p.Name = p.Name[:colon]
	}
	return p
}
