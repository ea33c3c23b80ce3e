package codec

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// What the aliases of one file may expand to.
const (
	maxAliasedNodes = 1 << 20
	maxAliasedBytes = source.MaxFileSize
)

// YAMLOptions choose a dialect of YAML.
type YAMLOptions struct {
	// Tag converts a node that has a custom tag such as "!Ref". A tagged scalar
	// arrives as a string. Without Tag, custom tags are errors.
	Tag func(tag string, v value.Value) (value.Value, error)
	// Booleans11 reads unquoted yes, no, on, off, y and n as booleans, as kubectl does.
	Booleans11 bool
	// LastKeyWins lets a mapping repeat a key, and a merge key replace those before it, as kubectl and Helm do.
	LastKeyWins bool
	// Warn, if it is set, is told of each value that is lost that way.
	Warn func(*source.Diagnostic)
}

// ParseYAML reads the documents of a YAML file, leaving out the empty ones.
// Keys and timestamps stay the text that was written.
func ParseYAML(file *source.File, options YAMLOptions) ([]value.Value, error) {
	if err := checkYAMLSize(file); err != nil {
		return nil, err
	}
	r := yamlReader{YAMLOptions: options, locator: newLocator(file), anchors: map[*yaml.Node]value.Value{}}
	decoder := yaml.NewDecoder(strings.NewReader(strings.TrimPrefix(file.Text, source.BOM)))
	var documents []value.Value
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, syntaxError(file, err)
		}
		v, err := r.node(document.Content[0], 0)
		if err != nil {
			return nil, err
		}
		if !v.Nullish() {
			documents = append(documents, v)
		}
	}
}

func syntaxError(file *source.File, err error) error {
	line := 1
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(message, "line %d:", &line); err == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	at := file.LineStart(line)
	if strings.HasPrefix(message, "exceeded max depth") {
		return tooDeep(file.Span(at, at))
	}
	if rest, ok := strings.CutPrefix(message, "unknown anchor '"); ok {
		name, _, _ := strings.Cut(rest, "'")
		at = max(at, strings.Index(file.Text, "*"+name))
		message = "alias of an unknown anchor; quote text that starts with *"
	}
	if i := culprit(file.Text[at:], message); i >= 0 {
		at += i
		char, _ := utf8.DecodeRuneInString(file.Text[at:])
		message += fmt.Sprintf(" (%q)", char)
	}
	return source.Errorf(file.Span(at, at), "invalid YAML: %s", message).WithHint(unseenCause(file, line))
}

// culprit returns the offset in text of the character that a message speaks of without naming it, or -1.
func culprit(text, message string) int {
	switch {
	case strings.Contains(message, "control characters are not allowed"):
		return strings.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n\u0085", r) })
	case strings.Contains(message, "cannot start any token"):
		line, _, _ := strings.Cut(text, "\n")
		if m := reservedStart().FindStringIndex(line); m != nil {
			return m[1] - 1
		}
	}
	return -1
}

var reservedStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(^ *|[:,-] +|[\\[{] *)[@`%\t]") })

// unseenCause names a character at or just before a faulty line that looks like a space and is none.
func unseenCause(file *source.File, line int) string {
	for text := range strings.Lines(file.Text[file.LineStart(line-1):file.LineStart(line+1)]) {
		if strings.HasPrefix(strings.TrimLeft(text, " "), "\t") {
			return "a line here starts with a tab: indent with spaces"
		}
		if strings.Contains(text, "\u00a0") {
			return "a line here has a no-break space (U+00A0), as text copied from a web page may: make it a plain one"
		}
	}
	return ""
}

type yamlReader struct {
	YAMLOptions
	*locator
	anchors                            map[*yaml.Node]value.Value
	values, aliasedNodes, aliasedBytes int
}

func (r *yamlReader) node(n *yaml.Node, depth int) (v value.Value, err error) {
	span := r.span(n)
	if depth > value.MaxDepth {
		return v, tooDeep(span)
	}
	if r.values++; r.values > maxValues {
		return v, tooMany(span)
	}
	custom := n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!") && n.Tag != "!"
	switch {
	case n.Kind == yaml.AliasNode:
		return r.alias(n, span, depth)
	case n.Kind == yaml.MappingNode:
		v, err = r.mapping(n, depth+1)
	case n.Kind == yaml.SequenceNode:
		v, err = r.sequence(n, depth+1)
	case custom:
		v = value.String(n.Value)
	default:
		v, err = r.scalar(n, span)
	}
	if err != nil {
		return v, err
	}
	v.Origin = value.Written(r.close(n, span))
	if custom {
		if v, err = r.tagged(n.Tag, v); err != nil {
			return v, err
		}
	}
	if n.Anchor != "" {
		r.anchors[n] = v
	}
	return v, nil
}

func (r *yamlReader) tagged(tag string, v value.Value) (value.Value, error) {
	if r.Tag == nil {
		return v, source.Errorf(v.Span(), "unknown YAML tag %s", tag).WithHint("quote text that starts with !")
	}
	converted, err := r.Tag(tag, v)
	if _, positioned := errors.AsType[*source.Diagnostic](err); err != nil && !positioned {
		err = source.Errorf(v.Span(), "%v", err)
	}
	if converted.Origin == nil {
		converted.Origin = v.Origin
	}
	return converted, err
}

func (r *yamlReader) alias(n *yaml.Node, span source.Span, depth int) (value.Value, error) {
	v, complete := r.anchors[n.Alias]
	if !complete {
		return v, source.Errorf(span, "alias *%s is inside its own anchor", n.Value)
	}
	if depth+r.charge(v) > value.MaxDepth {
		return v, tooDeep(span)
	}
	if r.aliasedNodes > maxAliasedNodes || r.aliasedBytes > maxAliasedBytes {
		return v, source.Errorf(span, "aliases expand past the limit of %d values or %d MiB", maxAliasedNodes, maxAliasedBytes>>20)
	}
	return v.Clone(), nil
}

// charge counts a copy of v against the limits, and returns how deep v nests.
func (r *yamlReader) charge(v value.Value) (depth int) {
	r.aliasedNodes++
	r.aliasedBytes += len(v.Str())
	for _, item := range v.Items() {
		depth = max(depth, 1+r.charge(item))
	}
	for _, f := range v.Fields() {
		r.aliasedBytes += len(f.Key)
		depth = max(depth, 1+r.charge(f.Value))
	}
	return depth
}

func (r *yamlReader) sequence(n *yaml.Node, depth int) (v value.Value, err error) {
	items := make([]value.Value, len(n.Content))
	for i, child := range n.Content {
		if items[i], err = r.node(child, depth); err != nil {
			return v, err
		}
	}
	return value.List(items...), nil
}

func (r *yamlReader) mapping(n *yaml.Node, depth int) (value.Value, error) {
	o := value.NewObject(make([]value.Field, 0, len(n.Content)/2))
	inherited := map[string]bool{}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		span := r.span(n.Content[i])
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		} else if key.Anchor != "" {
			r.anchors[key] = value.String(key.Value).From(value.Written(span))
		}
		if key.Kind != yaml.ScalarNode {
			return value.Value{}, source.Errorf(span, "a key must be text, not a list or a mapping").WithHint("if this is a template, render it first")
		}
		v, err := r.node(n.Content[i+1], depth)
		if err != nil {
			return v, err
		}
		if key.Tag == "!!merge" {
			if !r.merge(o, v, span, inherited) {
				return v, source.Errorf(span, "<< takes a mapping or a list of mappings")
			}
			continue
		}
		name := key.Value
		if truth, ok := r.boolean11(key); ok {
			name = strconv.FormatBool(truth)
			r.warn(source.Warningf(span, "the key %s is read as %q, as kubectl reads it", key.Value, name).WithHint("put it in quotes"))
		}
		if at := o.Find(name); at >= 0 && !inherited[name] {
			repeated := source.Errorf(span, "duplicate key %q", name).WithNote(o.Fields()[at].Span(), "first written here")
			if !r.LastKeyWins {
				return v, repeated
			}
			r.warn(repeated.WithHint("the last one counts"))
		}
		delete(inherited, name)
		o.Put(value.Field{Key: name, Value: v, KeySpan: &span})
	}
	return value.Value{Data: o}, nil
}

func (r *yamlReader) warn(d *source.Diagnostic) {
	if r.Warn != nil {
		d.Severity = source.Warning
		r.Warn(d)
	}
}

// merge gives o the fields of a merge key's mappings, and notes them as inherited. Of those mappings, the first wins.
func (r *yamlReader) merge(o *value.Object, v value.Value, at source.Span, inherited map[string]bool) bool {
	merged := map[string]bool{}
	parents := v.Items()
	if v.Kind() != value.KindArray {
		parents = []value.Value{v}
	}
	for _, parent := range parents {
		if parent.Kind() != value.KindObject {
			return false
		}
		for _, f := range parent.Fields() {
			earlier := o.Find(f.Key)
			replaces := earlier >= 0 && r.LastKeyWins && !merged[f.Key]
			merged[f.Key] = true
			if replaces && !inherited[f.Key] {
				r.warn(source.Warningf(at, "this merge replaces the key %q before it, as kubectl reads it", f.Key).
					WithNote(o.Fields()[earlier].Span(), "first written here").WithHint("put << first to keep the mapping's own value"))
			}
			if earlier < 0 || replaces {
				o.Put(f)
				inherited[f.Key] = true
			}
		}
	}
	return true
}

// boolean11 reads the words that are booleans only in YAML 1.1, and the other spellings of true and false.
func (r *yamlReader) boolean11(n *yaml.Node) (truth, ok bool) {
	if r.Booleans11 && n.Style == 0 {
		switch n.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "True", "TRUE":
			return true, true
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "False", "FALSE":
			return false, true
		}
	}
	return false, false
}

func (r *yamlReader) scalar(n *yaml.Node, span source.Span) (value.Value, error) {
	if truth, ok := r.boolean11(n); ok {
		return value.Bool(truth), nil
	}
	switch n.Tag {
	case "!!null":
		return value.Of(nil), nil
	case "!!int", "!!float":
		if digits := strings.TrimPrefix(n.Value, "-"); digits != "" && digits[0] != '0' && strings.Trim(digits, "0123456789") == "" {
			return value.Integer(n.Value), nil
		}
	case "!!bool", "!!binary":
	default:
		return value.String(n.Value), nil
	}
	var data any
	if err := n.Decode(&data); err != nil {
		return value.Value{}, source.Errorf(span, "value is not a valid %s", n.Tag)
	}
	switch d := data.(type) {
	case int:
		return value.Integer(strconv.Itoa(d)), nil
	case float64:
		if math.IsNaN(d) || math.IsInf(d, 0) {
			return value.Value{}, source.Errorf(span, "%s is not a finite number", n.Value).WithHint("quote it if it is text")
		}
	case string:
		if !utf8.ValidString(d) {
			return value.Value{}, source.Errorf(span, "!!binary value is not UTF-8 text").WithHint("remove the tag to keep it as base64")
		}
	}
	return value.Of(data), nil
}
