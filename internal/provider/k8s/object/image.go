package object

import "strings"

// An Image is the parts of a reference to a container image. Those that it lacks are empty.
type Image struct{ Name, Tag, Digest string }

// ParseImage splits a reference such as registry:5000/app:1.2@sha256:….
func ParseImage(reference string) (i Image) {
	i.Name, i.Digest, _ = strings.Cut(reference, "@")
	// A colon before the last slash is that of a registry's port.
	if colon := strings.LastIndex(i.Name, ":"); colon > strings.LastIndex(i.Name, "/") {
		i.Tag = i.Name[colon+1:]
		i.Name = i.Name[:colon]
	}
	return i
}
