package workload

import (
	"errors"
	"strings"
)

// An Image names a container image.
type Image struct{ Registry, Repository, Tag, Digest string }

const digestPrefix = "sha256:"

// UnpinnedDigest stands in an image that is pulled by its tag.
const UnpinnedDigest = digestPrefix + "0000000000000000000000000000000000000000000000000000000000000000"

// ParseImage reads the form [registry/]repository[:tag]@sha256:digest.
func ParseImage(text string) (Image, error) {
	name, digest, _ := strings.Cut(text, "@")
	if hex, ok := strings.CutPrefix(digest, digestPrefix); !ok || !isHex(hex) {
		return Image{}, errors.New("must end in @sha256: and the digest in hex (64 zeros pull by tag)")
	}
	image := Image{Registry: "docker.io", Tag: "latest", Digest: digest}
	last := strings.LastIndexByte(name, '/') + 1
	if base, tag, tagged := strings.Cut(name[last:], ":"); tagged {
		name = name[:last] + base
		image.Tag = tag
	}
	first, rest, nested := strings.Cut(name, "/")
	// As Docker reads it: the first part is a registry only if it looks like a host.
	isHost := first == "localhost" || strings.ContainsAny(first, ".:")
	switch {
	case nested && isHost:
		image.Registry = first
		image.Repository = rest
	case nested:
		image.Repository = name
	default:
		image.Repository = "library/" + name
	}
	return image, nil
}

func isHex(text string) bool { return madeOf(text, "0123456789abcdefABCDEF") }

// Pinned reports whether the image is pulled by its digest and not by its tag.
func (i Image) Pinned() bool { return i.Digest != "" && i.Digest != UnpinnedDigest }

// String returns the reference that a runtime pulls. It has the digest only if the image is pinned.
func (i Image) String() string {
	reference := i.Registry + "/" + i.Repository + ":" + i.Tag
	if i.Pinned() {
		reference += "@" + strings.ToLower(i.Digest)
	}
	return reference
}
