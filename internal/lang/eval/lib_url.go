package eval

import (
	"net/url"
	"slices"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A urlValue is a URL. Its query and its searchParams are kept in step.
type urlValue struct {
	*whatwg.Url
	params *query // made when source first asks
}

func (*urlValue) Describe() string { return "a URL" }

// urlParts are the members of a URL that are text and can be assigned to.
var urlParts = map[string]struct {
	get func(*whatwg.Url) string
	set func(*whatwg.Url, string)
}{
	"protocol": {(*whatwg.Url).Protocol, (*whatwg.Url).SetProtocol},
	"username": {(*whatwg.Url).Username, (*whatwg.Url).SetUsername},
	"password": {(*whatwg.Url).Password, (*whatwg.Url).SetPassword},
	"host":     {(*whatwg.Url).Host, (*whatwg.Url).SetHost},
	"hostname": {(*whatwg.Url).Hostname, (*whatwg.Url).SetHostname},
	"port":     {(*whatwg.Url).Port, (*whatwg.Url).SetPort},
	"pathname": {(*whatwg.Url).Pathname, (*whatwg.Url).SetPathname},
	"search":   {(*whatwg.Url).Search, (*whatwg.Url).SetSearch},
	"hash":     {(*whatwg.Url).Hash, (*whatwg.Url).SetHash},
}

func (u *urlValue) member(in *Interp, self value.Value, key string, at source.Span) value.Value {
	var text string
	switch part, known := urlParts[key]; {
	case known:
		text = part.get(u.Url)
	case key == "href":
		text = u.Href(false)
	case key == "origin":
		text = u.origin(in, at)
	case key == "searchParams":
		if u.params == nil {
			u.params = &query{url: self}
			u.readQuery(in, self)
		}
		return value.Value{Data: u.params}
	default:
		return value.Value{}
	}
	in.reserveText(len(text))
	return in.computed(text, at, in.withChanges(self))
}

func (u *urlValue) origin(in *Interp, at source.Span) string {
	switch {
	case u.Scheme() == "blob":
		panic(in.lacks(at, "the origin of a blob: URL"))
	case u.IsSpecialScheme() && u.Scheme() != "file":
		return u.Protocol() + "//" + u.Host()
	}
	return "null"
}

func (u *urlValue) setMember(in *Interp, key string, to value.Value) bool {
	switch part, known := urlParts[key]; {
	case known:
		part.set(u.Url, in.urlInput(to))
	case key == "href":
		u.Url = in.mustParseURL(to, value.Value{})
	default:
		return false
	}
	self := value.Value{Data: u}
	in.noteChange(self, to)
	changesQuery := key == "href" || key == "search"
	if changesQuery && u.params != nil {
		u.readQuery(in, u.params.url)
	}
	return true
}

func (u *urlValue) readQuery(in *Interp, self value.Value) {
	u.params.pairs = in.parseQuery(in.computed(u.Search(), in.at, in.withChanges(self)))
}

func (in *Interp) urlInput(v value.Value) string {
	text := in.text(v)
	in.spend(50 + len(text))
	return text
}

// parseURL returns nil for what is no URL.
func (in *Interp) parseURL(text, base value.Value) *whatwg.Url {
	var u *whatwg.Url
	var err error
	if base.Defined() {
		if u, err = whatwg.Parse(in.urlInput(base)); err == nil {
			u, err = u.Parse(in.urlInput(text))
		}
	} else {
		u, err = whatwg.Parse(in.urlInput(text))
	}
	if err != nil {
		return nil
	}
	return u
}

func (in *Interp) mustParseURL(text, base value.Value) *whatwg.Url {
	u := in.parseURL(text, base)
	if u == nil {
		panic(in.typeError(in.at, "Invalid URL")) // as Node words it; the text may hold a password
	}
	return u
}

func urlGlobal() builtin {
	return builtin{
		new: func(c *call) any { return &urlValue{Url: c.mustParseURL(c.arg(0), c.arg(1))} },
		statics: table(functions{
			"canParse": func(c *call) any { return c.parseURL(c.arg(0), c.arg(1)) != nil },
			"parse": func(c *call) any {
				if u := c.parseURL(c.arg(0), c.arg(1)); u != nil {
					return &urlValue{Url: u}
				}
				return value.Null{}
			},
		}, "createObjectURL", "revokeObjectURL"),
	}
}

func urlText(c *call) any { return c.this.Data.(*urlValue).member(c.Interp, c.this, "href", c.span) }

// A query is a URLSearchParams. Each name and value keeps its own origin.
type query struct {
	pairs []queryPair
	url   value.Value // the URL that it belongs to, if any
}

type queryPair struct{ name, value value.Value }

func (p queryPair) entry(origin *value.Origin) value.Value {
	return value.List(p.name, p.value).From(origin.Bare())
}

func (*query) Describe() string { return "a URLSearchParams" }

func (q *query) member(_ *Interp, _ value.Value, key string, _ source.Span) value.Value {
	if key == "size" {
		return value.Number(len(q.pairs))
	}
	return value.Value{}
}

func (in *Interp) parseQuery(text value.Value) (pairs []queryPair) {
	in.spend(len(text.Str()) / 4)
	decode := func(part string) value.Value {
		return in.computed(decodeUTF8(percentDecode(strings.ReplaceAll(part, "+", " "))), in.at, text)
	}
	for part := range strings.SplitSeq(strings.TrimPrefix(text.Str(), "?"), "&") {
		if name, v, _ := strings.Cut(part, "="); part != "" {
			in.reserveItems(len(pairs), 1)
			pairs = append(pairs, queryPair{decode(name), decode(v)})
		}
	}
	return pairs
}

// asText returns v as a string that keeps its origin.
func (in *Interp) asText(v value.Value) value.Value {
	if v = in.part(v); is[string](v) {
		return v
	}
	return in.join([]value.Value{v}, in.at)
}

func newQuery(c *call) any {
	q := &query{}
	switch from := c.arg(0); {
	case !from.Defined():
	case from.Scalar():
		q.pairs = c.parseQuery(c.asText(from))
	case iterable(from):
		for item := range c.stream(from, c.span) {
			if item.Scalar() || len(c.iterate(item, c.span)) != 2 {
				panic(c.typeError(c.span, "each entry of a query must be a pair of a name and a value"))
			}
			name, v := c.entry(item)
			q.pairs = append(q.pairs, queryPair{c.asText(name), c.asText(v)})
		}
	default:
		for _, f := range c.fields(from) {
			q.pairs = append(q.pairs, queryPair{c.keyValue(f, from), c.asText(f.Value)})
		}
	}
	return q
}

// formEscapes turns Go's escaping of a query into that of a form, which differs in two characters.
var formEscapes = strings.NewReplacer("%2A", "*", "~", "%7E")

func (c *call) queryText() value.Value {
	var b strings.Builder
	inputs := []value.Value{c.this}
	for i, p := range c.query().pairs {
		if i > 0 {
			b.WriteByte('&')
		}
		b.WriteString(formEscapes.Replace(url.QueryEscape(p.name.Str()) + "=" + url.QueryEscape(p.value.Str())))
		c.checkGrowth(&b)
		inputs = append(inputs, p.name, p.value)
	}
	c.spend(b.Len() / 4)
	return c.computed(b.String(), c.span, inputs...)
}

func (c *call) query() *query {
	q := c.this.Data.(*query)
	c.spend(len(q.pairs))
	return q
}

// named matches the pairs with the name in the first argument and, if withValue, the value in the second.
func (c *call) named(withValue bool) func(queryPair) bool {
	name := c.str(0)
	if !withValue || !c.arg(1).Defined() {
		return func(p queryPair) bool { return p.name.Str() == name }
	}
	text := c.str(1)
	return func(p queryPair) bool { return p.name.Str() == name && p.value.Str() == text }
}

func changeQuery(change func(c *call, pairs []queryPair) []queryPair) func(*call) any {
	return func(c *call) any {
		q := c.query()
		c.reserveItems(len(q.pairs), 1)
		q.pairs = change(c, q.pairs)
		if u, ok := q.url.Data.(*urlValue); ok {
			text := c.queryText()
			u.SetSearch(text.Str())
			c.noteChange(q.url, text)
		}
		return nil
	}
}

func pairIterator(item func(queryPair) value.Value) func(*call) any {
	return func(c *call) any {
		q := c.query()
		return c.counting("URLSearchParams Iterator", func(i int) (value.Value, bool) {
			if i >= len(q.pairs) {
				return value.Value{}, false
			}
			return item(q.pairs[i]), true
		})
	}
}

func (c *call) givenPair() queryPair { return queryPair{c.asText(c.arg(0)), c.asText(c.arg(1))} }

func queryMethods() functions {
	return functions{
		"toString": func(c *call) any { return c.queryText() },
		"has":      func(c *call) any { return slices.ContainsFunc(c.query().pairs, c.named(true)) },
		"get": func(c *call) any {
			matches := c.named(false)
			if i := slices.IndexFunc(c.query().pairs, matches); i >= 0 {
				return c.query().pairs[i].value
			}
			return value.Null{}
		},
		"getAll": func(c *call) any {
			var found []value.Value
			matches := c.named(false)
			for _, p := range c.query().pairs {
				if matches(p) {
					found = append(found, p.value)
				}
			}
			return found
		},
		"forEach": func(c *call) any {
			for pair := range c.stream(c.this, c.span) {
				c.apply(c.callback(0), c.arg(1), []value.Value{pair.Items()[1], pair.Items()[0], c.this}, c.span)
			}
			return nil
		},
		"keys":    pairIterator(func(p queryPair) value.Value { return p.name }),
		"values":  pairIterator(func(p queryPair) value.Value { return p.value }),
		"entries": pairIterator(func(p queryPair) value.Value { return p.entry(nil) }),
		"append":  changeQuery(func(c *call, pairs []queryPair) []queryPair { return append(pairs, c.givenPair()) }),
		"delete":  changeQuery(func(c *call, pairs []queryPair) []queryPair { return slices.DeleteFunc(pairs, c.named(true)) }),
		"set": changeQuery(func(c *call, pairs []queryPair) []queryPair {
			matches := c.named(false)
			first := slices.IndexFunc(pairs, matches)
			if first < 0 {
				return append(pairs, c.givenPair())
			}
			return slices.Insert(slices.DeleteFunc(pairs, matches), first, c.givenPair())
		}),
		"sort": changeQuery(func(_ *call, pairs []queryPair) []queryPair {
			slices.SortStableFunc(pairs, func(a, b queryPair) int { return compareText(a.name.Str(), b.name.Str()) })
			return pairs
		}),
	}
}
