package lexicon

import (
	"cmp"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// Settings are given on the command line, or by a step of an Op, in place of a
// profile's. A key is a lexicon's name and a profile's key: k8s.namespace.
type Settings map[string]string

// Setting returns a setting of a lexicon's target: the one given for this command, else the profile's.
func (c *Context) Setting(lexicon, key string) string {
	return cmp.Or(c.Settings[lexicon+"."+key], c.Profile(lexicon).Get(key).Str())
}

// A Bindable lexicon tells which settings pick its target, so that a misspelt one can be refused.
type Bindable interface {
	Binding() Binding
}

// BindingOf returns the binding of l, which is empty unless it is [Bindable].
func BindingOf(l Lexicon) Binding {
	if bindable, ok := l.(Bindable); ok {
		return bindable.Binding()
	}
	return Binding{}
}

// A Binding is the shape of a lexicon's section of the config.
type Binding struct {
	// Keys are those of a profile that pick the target, the chief one first. Each takes a string.
	Keys []string
	// Others are the rest of a profile's keys.
	Others []string
	// Sections are the paths beside profiles that say where to search, with their parents.
	Sections []string
	// Aliases are other names, in lower case, that people give the section by mistake.
	Aliases []string
}

// A Fallback is the lexicon that serves where nothing names one. It takes the files
// that no other recognizes, and has a target even if the config binds none.
type Fallback interface {
	Lexicon
	IsFallback()
}

// FallbackOf returns the [Fallback] among lexicons, or nil.
func FallbackOf(lexicons []Lexicon) Lexicon {
	for _, l := range lexicons {
		if _, ok := l.(Fallback); ok {
			return l
		}
	}
	return nil
}

// ReaderOf returns the lexicon whose native input file is, or nil.
func ReaderOf(lexicons []Lexicon, file *source.File) Lexicon {
	for _, l := range lexicons {
		if loader, ok := l.(TemplateLoader); ok && loader.Recognizes(file) {
			return l
		}
	}
	return FallbackOf(lexicons)
}
