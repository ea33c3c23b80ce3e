package importing

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/syntax"
)

// Names are the identifiers in use, each with the last number that was tried after it.
type Names map[string]int

// misleading are identifiers that the grammar allows, but that would hide a global or read as a keyword.
var misleading = []string{"undefined", "JSON", "NaN", "Infinity", "await", "async", "let", "yield"}

// Reserve marks a name as used.
func (n Names) Reserve(name string) { n[name] = 1 }

func (n Names) taken(name string) bool {
	return n[name] > 0 || !syntax.IsIdentifier(name) || slices.Contains(misleading, name)
}

// claim returns wanted, or an identifier like it that is still free.
func (n Names) claim(wanted string) string {
	if !syntax.IsPropertyName(wanted) {
		wanted = Camel(wanted)
	}
	name := wanted
	for n.taken(name) {
		// Counting on from the last number keeps thousands of namesakes linear.
		n[wanted] = max(n[wanted], 1) + 1
		name = wanted + strconv.Itoa(n[wanted])
	}
	n.Reserve(name)
	return name
}

// Free reports whether name is an identifier that nothing in m has yet.
func (m *Module) Free(name string) bool { return !m.names.taken(name) }

// Words returns the runs of ASCII letters and digits in text.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		alphanumeric := unicode.IsLetter(r) || unicode.IsDigit(r)
		return r > unicode.MaxASCII || !alphanumeric
	})
}

// Pascal joins the ASCII letters and digits of text into an identifier: kube-dns gives KubeDns.
func Pascal(text string) string {
	var b strings.Builder
	for _, word := range Words(text) {
		if word == strings.ToUpper(word) {
			word = strings.ToLower(word)
		}
		b.WriteString(capitalize(word))
	}
	name := b.String()
	if name == "" || unicode.IsDigit(rune(name[0])) {
		return "The" + name
	}
	return name
}

func capitalize(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// Camel is [Pascal] with a lower-case start.
func Camel(text string) string {
	name := Pascal(text)
	capitals := len(name) - len(strings.TrimLeftFunc(name, unicode.IsUpper))
	if capitals > 1 && capitals < len(name) {
		capitals-- // the last begins the next word
	}
	return strings.ToLower(name[:capitals]) + name[capitals:]
}

// variableName spells an identifier as an environment variable: dbPassword gives DB_PASSWORD.
func variableName(identifier string) string {
	var b strings.Builder
	for i, r := range identifier {
		if i > 0 && unicode.IsUpper(r) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToUpper(r))
	}
	return b.String()
}
