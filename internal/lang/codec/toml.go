package codec

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A TOMLDate is a date or a time, which has no counterpart in JSON.
type TOMLDate string

// Describe names d in messages.
func (TOMLDate) Describe() string { return "a date or time" }

// ParseTOML reads a TOML file. A scalar's origin is its exact span, a table's or an array's is its key.
func ParseTOML(file *source.File) (value.Value, error) {
	text := strings.TrimPrefix(file.Text, source.BOM)
	r := &tomlReader{file: file, shift: len(file.Text) - len(text)}
	// The decoder knows the rules, such as that no key is defined twice. Only the parser knows the places.
	data := []byte(text)
	if err := r.checkSize(data); err != nil {
		return value.Value{}, err
	}
	if err := toml.Unmarshal(data, new(map[string]any)); err != nil {
		at := r.shift
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := located.Position()
			at = min(file.LineStart(line)+column-1, len(file.Text))
		}
		if strings.Contains(err.Error(), "levels deep") {
			return value.Value{}, tooDeep(file.Span(at, at))
		}
		message := strings.TrimPrefix(err.Error(), "toml: ")
		// The library names the first byte of a character as if it were one.
		if char, size := utf8.DecodeRuneInString(file.Text[at:]); size > 1 {
			first := rune(file.Text[at])
			message = strings.NewReplacer(fmt.Sprintf("%#U", first), fmt.Sprintf("%#U", char), string(first), string(char)).Replace(message)
		}
		return value.Value{}, source.Errorf(file.Span(at, at), "%s", message)
	}
	root := value.Record().From(value.Written(file.Span(r.shift, r.shift)))
	var parser unstable.Parser
	parser.Reset(data)
	for table := root.Object(); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			r.assign(table, node)
		} else {
			table = r.open(root.Object(), node)
		}
	}
	return root, parser.Error()
}

type tomlReader struct {
	file  *source.File
	shift int // the length of a byte order mark
}

// checkSize comes before the decoder, whose time grows with the square of a table's keys. Errors of syntax are left to it.
func (r *tomlReader) checkSize(data []byte) error {
	var at source.Span
	entries := 0
	var measure func(node *unstable.Node, above int) (deepest int)
	measure = func(node *unstable.Node, above int) (deepest int) {
		switch node.Kind {
		case unstable.KeyValue, unstable.Table, unstable.ArrayTable:
			for keys := node.Key(); keys.Next(); above++ {
				at = r.span(keys.Node())
				entries++
			}
			if node.Kind == unstable.KeyValue {
				return measure(node.Value(), above)
			}
		case unstable.Array:
			for children := node.Children(); children.Next(); entries++ {
				deepest = max(deepest, measure(children.Node(), above+1))
			}
		case unstable.InlineTable:
			for children := node.Children(); children.Next(); {
				deepest = max(deepest, measure(children.Node(), above))
			}
		}
		return max(deepest, above)
	}
	var parser unstable.Parser
	parser.Reset(data)
	for table := 0; parser.NextExpression(); {
		node := parser.Expression()
		depth := 0
		if node.Kind == unstable.KeyValue {
			depth = measure(node, table)
		} else {
			table = measure(node, 0)
		}
		if max(depth, table) > value.MaxDepth {
			return tooDeep(at)
		}
		if entries > maxTOMLEntries {
			return source.Errorf(at, "the file holds more than the limit of %d keys and elements", maxTOMLEntries)
		}
	}
	return nil
}

func (r *tomlReader) span(node *unstable.Node) source.Span {
	start := r.shift + int(node.Raw.Offset)
	return r.file.Span(start, start+int(node.Raw.Length))
}

// descend follows a dotted key to the table that holds its last part.
func (r *tomlReader) descend(table *value.Object, node *unstable.Node) (*value.Object, value.Field) {
	var last value.Field
	for keys := node.Key(); keys.Next(); {
		if last.KeySpan != nil {
			table = childTable(table, last)
		}
		at := r.span(keys.Node())
		last = value.Field{Key: string(keys.Node().Data), KeySpan: &at}
	}
	return table, last
}

// childTable returns the table under a key, or the last of an array of them.
func childTable(table *value.Object, key value.Field) *value.Object {
	child := table.Get(key.Key)
	if items := child.Items(); len(items) > 0 {
		child = items[len(items)-1]
	} else if !child.Defined() {
		child = value.Record().From(value.Written(*key.KeySpan))
		key.Value = child
		table.Put(key)
	}
	return child.Object()
}

func (r *tomlReader) open(root *value.Object, header *unstable.Node) *value.Object {
	table, key := r.descend(root, header)
	if header.Kind == unstable.ArrayTable {
		at := value.Written(*key.KeySpan)
		if !table.Get(key.Key).Defined() {
			// The key itself stands for the first table, so the array is known by where that begins.
			key.Value = value.List().From(value.Written(r.file.Span(int(at.Span.Start), int(at.Span.Start))))
			table.Put(key)
		}
		list := table.Get(key.Key).Data.(*value.Array)
		list.Items = append(list.Items, value.Record().From(at))
	}
	return childTable(table, key)
}

func (r *tomlReader) assign(table *value.Object, pair *unstable.Node) {
	table, field := r.descend(table, pair)
	field.Value = r.value(pair.Value(), *field.KeySpan)
	table.Put(field)
}

func (r *tomlReader) value(node *unstable.Node, key source.Span) value.Value {
	text := string(node.Data)
	at := key
	if node.Raw.Length > 0 {
		at = r.span(node)
	}
	v := value.Value{Data: TOMLDate(text)}
	switch node.Kind {
	case unstable.String:
		v = value.String(text)
	case unstable.Bool:
		v = value.Bool(text == "true")
	case unstable.Integer:
		n, _ := strconv.ParseInt(text, 0, 64) // the decoder has accepted it
		v = value.Integer(strconv.FormatInt(n, 10))
	case unstable.Float:
		n, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
		if err != nil {
			n = math.NaN() // with a sign, which Go does not read
		}
		v = value.Number(n)
	case unstable.Array:
		var items []value.Value
		for children := node.Children(); children.Next(); {
			items = append(items, r.value(children.Node(), key))
		}
		v = value.List(items...)
	case unstable.InlineTable:
		v = value.Record()
		for children := node.Children(); children.Next(); {
			r.assign(v.Object(), children.Node())
		}
	}
	return v.From(value.Written(at))
}
