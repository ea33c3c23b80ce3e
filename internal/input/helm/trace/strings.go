package trace

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// followText follows the functions that keep the stretches of a text apart.
func (m *machine) followText(name string, arguments []datum, result any) (_ datum, ok bool) {
	last := arguments[len(arguments)-1]
	text, isText := result.(string)
	switch name {
	case "splitList":
		return split(last.printed(), result), true
	case "regexSplit":
		return split(arguments[1].printed(), result), true
	case "int", "int64", "float64", "atoi":
		return datum{data: result, mark: last.ownMark(), at: last.at}, true
	}
	if !isText {
		return datum{}, false
	}
	var traced Text
	switch name {
	case "toString", "indent", "nindent", "trim", "trimAll", "trimPrefix", "trimSuffix", "trunc", "substr", "upper", "lower", "title":
		traced = realign(m.scalar(last), text, nil)
	case "replace":
		traced = realign(m.scalar(last), text, arguments[1].ownMark())
	case "regexReplaceAll", "regexReplaceAllLiteral":
		traced = realign(m.scalar(arguments[1]), text, last.ownMark())
	case "quote", "squote", "cat", "print", "println":
		traced, ok = m.joined(arguments, text)
		return fromText(traced), ok
	case "join":
		traced, ok = m.joined(last.elements(), text)
		return fromText(traced), ok && last.isList() && text != ""
	case "printf":
		traced = m.formatted(arguments[0].printed(), arguments[1:])
	default:
		return datum{}, false
	}
	return fromText(traced), traced.text == text
}

// scalar returns d as one text, whatever it holds.
func (m *machine) scalar(d datum) Text {
	if d.isContainer() {
		d.mark = m.deepMark(d)
	}
	return d.as(fmt.Sprint(d.data))
}

// realign carries the origins of a text over to its edited form. What the edit put in has the mark added.
func realign(before Text, after string, added *Mark) Text {
	if after == before.text {
		return before
	}
	if start := strings.Index(before.text, after); start >= 0 && after != "" {
		return before.slice(start, start+len(after))
	}
	var b builder
	lines := strings.Count(before.text, "\n")
	extra := strings.Count(after, "\n") - lines
	switch {
	case lines == 0 && strings.HasSuffix(after, before.text):
		b.add(whole(strings.TrimSuffix(after, before.text), added, before.place()))
		b.add(before)
	case extra == 1 && after[0] == '\n':
		b.add(whole("\n", nil, before.place()))
		b.add(realign(before, after[1:], added))
	case extra == 0 && lines > 0:
		start := 0
		for line := range strings.SplitSeq(after, "\n") {
			old, _, more := strings.Cut(before.text[start:], "\n")
			b.add(realign(before.slice(start, start+len(old)), line, added))
			start += len(old)
			if more {
				b.add(before.slice(start, start+1))
				start++
			}
		}
	case lines == 0 && len(after) == len(before.text) && added == nil:
		return Text{after, before.runs}
	case lines == 0:
		return whole(after, blend(before.mark(), added), before.place())
	default:
		return whole(after, blend(before.mark(), added).blur(), before.place())
	}
	return b.result()
}

// joined finds each part in a text that holds them in order, between separators or quotes.
func (m *machine) joined(parts []datum, text string) (_ Text, ok bool) {
	var b builder
	for _, part := range parts {
		inner := m.scalar(part)
		if part.data == nil {
			inner = part.as("")
		}
		gap, rest, found := strings.Cut(text, inner.text)
		if !found {
			return Text{}, false
		}
		if inner.text == "" && strings.IndexAny(text, `"'`) == 0 {
			gap = text[:1]
			rest = text[1:]
		}
		b.add(whole(gap, nil, part.at))
		b.add(inner)
		text = rest
	}
	b.add(whole(text, nil, b.result().place()))
	return b.result(), true
}

var verbs = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[-+# 0-9.]*[a-zA-Z%]`) })

// formatted does what printf does, verb by verb. The caller checks that it came to the same.
func (m *machine) formatted(format Text, arguments []datum) Text {
	var b builder
	done := 0
	for _, found := range verbs().FindAllStringIndex(format.text, -1) {
		b.add(format.slice(done, found[0]))
		done = found[1]
		verb := format.text[found[0]:done]
		if verb == "%%" || len(arguments) == 0 {
			b.add(format.slice(found[0], found[0]+1))
			continue
		}
		b.add(realign(m.scalar(arguments[0]), fmt.Sprintf(verb, arguments[0].data), nil))
		arguments = arguments[1:]
	}
	b.add(format.slice(done, len(format.text)))
	return b.result()
}

// split returns a list of the stretches of a text.
func split(text Text, result any) datum {
	list := datum{data: result}
	start := 0
	for _, part := range result.([]string) {
		start += strings.Index(text.text[start:], part)
		list.items = append(list.items, fromText(text.slice(start, start+len(part))))
		start += len(part)
	}
	return list
}
