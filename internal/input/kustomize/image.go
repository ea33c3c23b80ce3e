package kustomize

import "strings"

// An image is a reference in the three parts that an entry of images can set.
type image struct{ name, tag, digest string }

func parseImage(reference string) (i image) {
	i.name, i.digest, _ = strings.Cut(reference, "@")
	// A colon before the last slash is that of a registry's port.
	if colon := strings.LastIndex(i.name, ":"); colon > strings.LastIndex(i.name, "/") {
		i.tag = i.name[colon+1:]
		i.name = i.name[:colon]
	}
	return i
}
