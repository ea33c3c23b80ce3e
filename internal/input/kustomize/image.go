package kustomize

import (
	"cmp"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/imageref"
)

// ImageEntry returns the entry of images for a text as kustomize edit set image takes it: [name=]image[:tag][@digest].
func ImageEntry(text value.Value) value.Value {
	name, reference, renames := strings.Cut(text.Str(), "=")
	if !renames {
		reference = name
	}
	now := imageref.Split(reference)
	entry := value.Record(value.F("name", value.String(cmp.Or(imageref.Split(name).Name, now.Name))))
	if renames {
		entry.Object().Set("newName", value.String(now.Name).From(computedFrom(text)))
	}
	for _, part := range [][2]string{{"newTag", now.Tag}, {"digest", now.Digest}} {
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
