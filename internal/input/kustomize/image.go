package kustomize

import (
	"cmp"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// ImageEntry returns the entry of images for a text as kustomize edit set image takes it: [name=]image[:tag][@digest].
func ImageEntry(text value.Value) value.Value {
	name, reference, renames := strings.Cut(text.Str(), "=")
	if !renames {
		reference = name
	}
	now := parseImage(reference)
	entry := value.Record(value.F("name", value.String(cmp.Or(parseImage(name).name, now.name))))
	if renames {
		entry.Object().Set("newName", value.String(now.name).From(computedFrom(text)))
	}
	for _, part := range [][2]string{{"newTag", now.tag}, {"digest", now.digest}} {
		key := part[0]
		old := part[1]
		if old == "" {
			continue
		}
		at := strings.LastIndex(text.Str(), old)
		origin := value.Convert(text.Origin, func(v value.Value) (value.Value, bool) {
			return value.String(text.Str()[:at] + v.Str() + text.Str()[at+len(old):]), true
		})
		entry.Object().Set(key, value.String(old).From(origin))
	}
	return entry
}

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
