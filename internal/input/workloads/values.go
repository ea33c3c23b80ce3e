package workloads

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/workload"
)

// object makes an object of alternating keys and values. It leaves out what is
// undefined, and empty lists. A plain Go value is one that the file does not give.
func object(pairs ...any) value.Value {
	o := &value.Object{}
	for pair := range slices.Chunk(pairs, 2) {
		switch v := pair[1].(type) {
		case []value.Value:
			if len(v) > 0 {
				o.Set(pair[0].(string), value.List(v...))
			}
		case value.Value:
			if v.Defined() {
				o.Set(pair[0].(string), v)
			}
		default:
			o.Set(pair[0].(string), value.Of(v))
		}
	}
	return value.Value{Data: o}
}

func only(wanted bool, v value.Value) value.Value {
	if !wanted {
		return value.Value{}
	}
	return v
}

// written returns v as the literal at path. A default that the file leaves out has no origin of its own.
func (u *unit) written(v value.Value, path ...any) value.Value {
	if position, ok := u.document.Locate(path...); ok {
		return v.From(value.Written(u.file.Span(position.Start, position.End)))
	}
	return v
}

func (u *unit) text(text string, path ...any) value.Value {
	return u.written(value.String(text), path...)
}

func number[N uint16 | uint32](u *unit, n N, path ...any) value.Value {
	return u.written(value.Number(n), path...)
}

// computed returns a value that follows from the field at path, and cannot be written back to it.
func (u *unit) computed(v value.Value, path ...any) value.Value {
	return v.From(value.Derive(value.Computed, u.span(path...)))
}

func (u *unit) converted(v value.Value, path []any, invert func(value.Value) (value.Value, bool)) value.Value {
	return v.From(value.Convert(value.Written(u.span(path...)), invert))
}

func (u *unit) quantity(n uint32, unit string, path ...any) value.Value {
	return u.converted(value.String(value.Number(n).Text()+unit), path, func(live value.Value) (value.Value, bool) {
		return inUnits(live, unit)
	})
}

// seconds rounds a duration up.
func (u *unit) seconds(ms workload.Millis, least float64, path ...any) value.Value {
	whole := min(max(math.Ceil(float64(ms)/1000), least), math.MaxInt32)
	return u.converted(value.Number(whole), path, func(live value.Value) (value.Value, bool) {
		return value.Number(live.Num() * 1000), live.Kind() == value.KindNumber
	})
}

// verbatim keeps the kubelet from expanding text: it reads $(NAME) as a variable, and $$ as $.
func (u *unit) verbatim(text string, path ...any) value.Value {
	var escaped strings.Builder
	for i := range len(text) {
		if strings.HasPrefix(text[i:], "$(") || strings.HasPrefix(text[i:], "$$") {
			escaped.WriteByte('$')
		}
		escaped.WriteByte(text[i])
	}
	return u.converted(value.String(escaped.String()), path, func(live value.Value) (value.Value, bool) {
		return unescaped(live), live.Kind() == value.KindString
	})
}

func (u *unit) arguments(words []string, path ...any) []value.Value {
	items := make([]value.Value, len(words))
	for i, word := range words {
		items[i] = u.verbatim(word, append(slices.Clip(path), i)...)
	}
	return items
}

func (u *unit) textMap(texts map[string]string, key string) *value.Object {
	o := &value.Object{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		o.Set(name, u.text(texts[name], key, name))
	}
	return o
}

func (u *unit) image() value.Value {
	image := u.Image
	if _, isTable := u.document.Locate("image", "tag"); !isTable {
		return u.converted(value.String(image.String()), at("image"), func(live value.Value) (value.Value, bool) {
			if strings.Contains(live.Str(), "@") {
				return live, true
			}
			return value.String(live.Str() + "@" + workload.UnpinnedDigest), true
		})
	}
	mark := func(text string) value.Value { return value.String(text).From(u.implied) }
	parts := []value.Value{u.text(image.Registry, "image", "registry"), mark("/"), u.text(image.Repository, "image", "repository"), mark(":"), u.text(image.Tag, "image", "tag")}
	if image.Pinned() {
		parts = append(parts, mark("@"), u.text(strings.ToLower(image.Digest), "image", "digest"))
	}
	return value.String(image.String()).From(value.Derive(value.Joined, u.span("image"), parts...))
}
