package syntax

import "github.com/cantor-iac/cantor/internal/lang/source"

// A reading names what an attempt tries to parse.
type reading uint8

const (
	asArrow reading = iota
	asBranchArrow
	asTypeArguments
	asFunctionType
	asInferConstraint
)

// An attempt may reread this many bytes in all, and this many more for each byte of the file.
const (
	rereadAllowance = 1 << 20
	rereadsPerByte  = 8
)

type attemptKey struct {
	start int
	as    reading
}

type attemptFailure struct {
	from int32
	err  *source.Diagnostic
}

// wentPast reports whether the failed attempt read through an offset.
func (a attemptFailure) wentPast(offset int32) bool {
	return a.err != nil && a.from <= offset && offset < a.err.Span.Start
}

// A bookmark is all that the parser must put back to read the same text again.
type bookmark struct {
	token
	scope
	depth, height               int
	comments, shorthandDefaults int
	props, exprs                int
}

func (p *parser) bookmark() bookmark {
	return bookmark{
		token:             p.token,
		scope:             p.scope,
		depth:             p.depth,
		height:            p.height,
		comments:          len(p.comments),
		shorthandDefaults: len(p.shorthandDefaults),
		props:             p.props.mark(),
		exprs:             p.exprs.mark(),
	}
}

func (p *parser) rewind(to bookmark) {
	p.token = to.token
	p.scope = to.scope
	p.depth = to.depth
	p.height = to.height
	p.comments = p.comments[:to.comments]
	p.shorthandDefaults = p.shorthandDefaults[:to.shorthandDefaults]
	p.props.drop(to.props)
	p.exprs.drop(to.exprs)
}

// attempt runs parse, and undoes it if it fails or returns false.
func (p *parser) attempt(as reading, parse func() bool) (ok bool) {
	key := attemptKey{p.start, as}
	if p.failed[key] {
		return false
	}
	before := p.bookmark()
	f := catch(func() { ok = parse() })
	switch {
	case ok:
		return true
	case f.fatal:
		panic(f)
	case f.Diagnostic == nil:
	case p.furthest.err == nil || f.Span.Start > p.furthest.err.Span.Start:
		p.furthest = attemptFailure{int32(before.start), f.Diagnostic}
	}
	p.budget -= p.end - before.start
	if p.budget < 0 {
		tooAmbiguous := source.Errorf(p.file.Span(before.start, before.end), "expression is nested too ambiguously to parse")
		panic(failure{Diagnostic: tooAmbiguous.WithHint("move its inner parts into constants"), fatal: true})
	}
	if p.failed == nil {
		p.failed = map[attemptKey]bool{}
	}
	p.failed[key] = true
	p.rewind(before)
	return false
}

// peek returns the token n places after the current one.
func (p *parser) peek(n int) token {
	tok := p.token
	comments := len(p.comments)
	for range n {
		p.next()
	}
	ahead := p.token
	p.token = tok
	p.comments = p.comments[:comments]
	return ahead
}
