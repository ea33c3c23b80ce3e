package eval

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// The machine's language must not change a build, so text is ordered and cased as in English.

// checkLocale refuses any other language in argument i.
func (c *call) checkLocale(i int) {
	tags := c.arg(i).Items()
	if c.arg(i).Defined() && !is[*value.Array](c.arg(i)) {
		tags = []value.Value{c.arg(i)}
	}
	for _, tag := range tags {
		name := strings.ToLower(c.text(tag))
		language, region, _ := strings.Cut(name, "-")
		const regionLength = 2 // anything longer holds an option, such as -u-kn
		if !slices.Contains([]string{"en", "und"}, language) || len(region) > regionLength {
			panic(c.lacks(c.span, "the locale %q", name))
		}
	}
}

func toLower(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

func toUpper(s string) string {
	if isASCII(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

func inLocale(convert func(string) string) func(*call) any {
	return func(c *call) any {
		c.checkLocale(0)
		return transform(convert)(c)
	}
}

// collationDefaults are the options of localeCompare that are accepted only with the value that changes nothing.
var collationDefaults = map[string][]string{
	"usage": {"sort"}, "caseFirst": {"false", "lower"}, "ignorePunctuation": {"false"}, "collation": {"default"},
}

func localeCompare(c *call) any {
	a := c.self()
	b := c.str(0)
	c.checkLocale(1)
	c.spend((len(a) + len(b)) / 16)
	for _, option := range c.fields(c.arg(2)) {
		harmless, limited := collationDefaults[option.Key]
		if limited && option.Value.Defined() && !slices.Contains(harmless, option.Value.Text()) {
			panic(c.lacks(c.span, "the option %s of localeCompare", option.Key))
		}
	}
	if truthy(c.arg(2).Get("numeric")) {
		width := max(longestNumber(a), longestNumber(b))
		c.reserveText(width * (len(a) + len(b)))
		a = padNumbers(a, width)
		b = padNumbers(b, width)
	}
	simplify := c.sensitivity(c.arg(2).Get("sensitivity"))
	a = simplify(a)
	b = simplify(b)
	if isASCII(a) && isASCII(b) {
		return sign(float64(value.Collate(a, b)), 0)
	}
	c.spend(100)
	return collate.New(language.Und).CompareString(norm.NFD.String(a), norm.NFD.String(b))
}

// sensitivity returns a function that takes out the differences which are not to count.
func (c *call) sensitivity(option value.Value) func(string) string {
	switch option.Text() {
	case "", "variant":
		return func(s string) string { return s }
	case "accent":
		return toLower
	case "case":
		return withoutAccents
	case "base":
		return func(s string) string { return withoutAccents(cases.Fold().String(s)) }
	}
	panic(c.raise("RangeError", c.span, "sensitivity must be base, accent, case or variant"))
}

func withoutAccents(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(s))
}

func notDigit(r rune) bool { return r < '0' || r > '9' }

func longestNumber(s string) (digits int) {
	for number := range strings.FieldsFuncSeq(s, notDigit) {
		digits = max(digits, len(number))
	}
	return digits
}

// padNumbers gives each run of digits one width, after which the order of the text is that of the numbers.
func padNumbers(s string, width int) string {
	var b strings.Builder
	for number := range strings.FieldsFuncSeq(s, notDigit) {
		var before string
		before, s, _ = strings.Cut(s, number)
		b.WriteString(before + strings.Repeat("0", width-len(number)) + number)
	}
	return b.String() + s
}
