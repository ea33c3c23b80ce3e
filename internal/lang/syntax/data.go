package syntax

import (
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// maxDataDepth is the nesting past which data is parsed like any other expression.
const maxDataDepth = 64

// Most of a project is plain data that is evaluated once. A dataReader builds its
// values directly, while files are still parsed in parallel, and no tree for them.
type dataReader struct {
	// from is where the last reading gave up. Starting no earlier keeps the time linear.
	from    int
	scalars int

	origins slab[value.Origin]
	keys    slab[source.Span]
	objects slab[value.Object]
	arrays  slab[value.Array]
	fields  lists[value.Field]
	items   lists[value.Value]
}

// data reads the object or array that begins here, or returns nil if it is more than data.
func (p *parser) data() Expr {
	r := p.reader
	if r == nil || !p.runsOnce || p.start < r.from {
		return nil
	}
	tok := p.token
	comments := len(p.comments)
	r.scalars = 0
	// Without a scalar it may yet turn out to be a pattern, as in [{}, []] = pair.
	if v, ok := p.datum(0); ok && r.scalars > 0 {
		return &Data{Span: v.Origin.Span, Value: v}
	}
	r.from = p.start
	r.fields.drop(0)
	r.items.drop(0)
	p.token = tok
	p.comments = p.comments[:comments]
	return nil
}

func (p *parser) datum(depth int) (v value.Value, ok bool) {
	start := p.start
	switch {
	case depth > maxDataDepth:
	case p.kind == tLBrace:
		v.Data, ok = p.dataObject(depth + 1)
	case p.kind == tLBracket:
		v.Data, ok = p.dataArray(depth + 1)
	default:
		v.Data, ok = p.dataScalar()
	}
	if ok {
		p.next()
		v.Origin = p.reader.origins.put(value.Origin{Span: p.from(start)})
	}
	return v, ok
}

func (p *parser) dataScalar() (any, bool) {
	p.reader.scalars++
	switch {
	case p.kind == tString:
		return p.text, true
	case p.kind == tNumber:
		return p.number, true
	case p.isWord("true"), p.isWord("false"):
		return p.text == "true", true
	}
	return value.Null{}, p.isWord("null")
}

func (p *parser) dataObject(depth int) (*value.Object, bool) {
	r := p.reader
	mark := r.fields.mark()
	for p.next(); p.kind != tRBrace; {
		isKey := p.kind == tName || p.kind == tString
		if !isKey || p.text == "__proto__" { // that key sets what an object inherits
			return nil, false
		}
		field := value.Field{Key: p.text, KeySpan: r.keys.put(p.here())}
		p.next()
		ok := p.eat(tColon)
		if ok {
			field.Value, ok = p.datum(depth)
		}
		if !ok || !p.endsDataItem(tRBrace) {
			return nil, false
		}
		r.fields.push(field)
	}
	o := r.objects.put(value.Object{})
	o.Fill(r.fields.finish(mark))
	return o, true
}

func (p *parser) dataArray(depth int) (*value.Array, bool) {
	r := p.reader
	mark := r.items.mark()
	for p.next(); p.kind != tRBracket; {
		item, ok := p.datum(depth)
		if !ok || !p.endsDataItem(tRBracket) {
			return nil, false
		}
		r.items.push(item)
	}
	return r.arrays.put(value.Array{Items: r.items.finish(mark)}), true
}

// endsDataItem is [parser.separator] that reports a failure, and does not raise it.
func (p *parser) endsDataItem(closer kind) bool { return p.kind == closer || p.eat(tComma) }
