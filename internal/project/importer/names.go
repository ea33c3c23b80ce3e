package importer

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/syntax"
)

// names are the identifiers in use, with the last number that was tried after each.
type names map[string]int

func (n names) taken(name string) bool {
	return n[name] > 0 || !syntax.IsIdentifier(name) || slices.Contains([]string{"undefined", "JSON", "NaN", "Infinity", "await", "async", "let", "yield"}, name)
}

// claim returns wanted, or an identifier like it that is still free.
func (n names) claim(wanted string) string {
	if !syntax.IsPropertyName(wanted) {
		wanted = Camel(wanted)
	}
	name := wanted
	for n.taken(name) {
		n[wanted] = max(n[wanted], 1) + 1
		name = wanted + strconv.Itoa(n[wanted])
	}
	n[name] = 1
	return name
}

// Free reports whether name is an identifier that nothing in m has yet.
func (m *Module) Free(name string) bool { return !m.names.taken(name) }

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Pascal joins the ASCII letters and digits of text into an identifier: kube-dns gives KubeDns.
func Pascal(text string) string {
	var b strings.Builder
	for _, word := range words(text) {
		if word == strings.ToUpper(word) {
			word = strings.ToLower(word)
		}
		b.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	if name := b.String(); name != "" && !unicode.IsDigit(rune(name[0])) {
		return name
	}
	return "The" + b.String()
}

// Camel is [Pascal] with a lower-case start.
func Camel(text string) string {
	name := Pascal(text)
	capitals := len(name) - len(strings.TrimLeftFunc(name, unicode.IsUpper))
	if capitals > 1 && capitals < len(name) {
		capitals-- // the last begins the next word
	}
	return strings.ToLower(name[:capitals]) + name[capitals:]
}

// Targets returns a different file in dir for each input. A name has no dot but
// the last, since names such as x.test.ts mean something to a build.
func Targets(dir string, inputs []Input) (paths []string) {
	used := map[string]int{}
	for _, in := range inputs {
		base := filepath.Base(in.Name)
		if !in.Live {
			base = strings.TrimSuffix(base, filepath.Ext(base))
		}
		stem := cmp.Or(strings.Join(words(base), "-"), "imported")
		name := stem
		for n := 2; used[strings.ToLower(name)] > 0; n++ {
			name = stem + "-" + strconv.Itoa(n)
		}
		used[strings.ToLower(name)]++
		paths = append(paths, filepath.Join(dir, name+".ts"))
	}
	return paths
}
