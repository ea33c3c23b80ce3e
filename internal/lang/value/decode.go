package value

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// exactDigits is how many decimal digits a float64 always holds.
const exactDigits = 15

// DecodeJSON reads JSON that no user wrote. Of a repeated key, the last value counts.
func DecodeJSON[Text string | []byte](data Text) (Value, error) {
	d := decoder{text: string(data)}
	return d.document()
}

// DecodeJSONSharing is [DecodeJSON] for a long list that repeats itself below each field called key.
// Objects there that are written alike may be one and the same, so none of them may be changed.
func DecodeJSONSharing(text, key string) (Value, error) {
	d := decoder{text: text, sharesBelow: key, last: map[string]reading{}}
	return d.document()
}

// DecodeJSONFile reads JSON with origins. A repeated key is an error, and errors are positioned.
func DecodeJSONFile(file *source.File) (Value, error) {
	d := decoder{text: file.Text, file: file}
	return d.document()
}

// Integer returns the integer written in decimal digits, exactly.
func Integer(digits string) Value {
	n, _ := strconv.ParseFloat(digits, 64)
	if len(digits) <= exactDigits {
		return Value{Data: n}
	}
	// It must be both what the float holds and how the float is printed.
	if FormatNumber(n) != digits || strconv.FormatFloat(n, 'f', 0, 64) != digits {
		return Value{Data: BigInt(digits)}
	}
	return Value{Data: n}
}

// A decoder cuts strings out of its text without copying them, and gathers
// children on shared stacks, so that each container is allocated once.
type decoder struct {
	text   string
	file   *source.File // nil if no origins are wanted
	at     int
	err    error
	fields []Field
	items  []Value
	recent *[512]any // short strings already boxed: long lists repeat the same few

	sharesBelow string
	isSharing   bool
	last        map[string]reading // by key; nil if nothing is shared
}

// A reading is an object, and the text that it was read from.
type reading struct {
	object Value
	text   string
	depth  int
}

func (d *decoder) document() (Value, error) {
	if strings.HasPrefix(d.text, source.BOM) {
		d.at = len(source.BOM)
	}
	if len(d.text) > 1<<16 {
		d.recent = new([512]any)
	}
	v := d.value(0)
	d.peek()
	if d.at < len(d.text) {
		d.expected("the end of the text")
	}
	if d.err != nil {
		return Value{}, d.err
	}
	return v, nil
}

// fail records the first error and moves to the end, which ends every loop.
func (d *decoder) fail(at int, message string) {
	switch {
	case d.err != nil:
	case d.file != nil:
		d.err = source.Errorf(d.file.Span(at, at), "invalid JSON: %s", message)
	default:
		d.err = fmt.Errorf("invalid JSON at position %d: %s", at, message)
	}
	d.at = len(d.text)
}

// DuplicateKey opens the message about a file that repeats a key.
const DuplicateKey = "duplicate key"

func (d *decoder) expected(what string) {
	found := "the end of the text"
	if rest := d.text[d.at:]; strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") {
		found = "a comment"
	} else if r, size := utf8.DecodeRuneInString(rest); size > 0 {
		found = strconv.QuoteRune(r)
	}
	d.fail(d.at, "expected "+what+", found "+found)
}

// peek skips white space and returns the next byte, or 0 at the end.
func (d *decoder) peek() byte {
	for ; d.at < len(d.text); d.at++ {
		switch c := d.text[d.at]; c {
		case ' ', '\n', '\t', '\r':
		default:
			return c
		}
	}
	return 0
}

func (d *decoder) accept(c byte) bool {
	if d.peek() != c {
		return false
	}
	d.at++
	return true
}

func (d *decoder) word(w string) bool {
	found := strings.HasPrefix(d.text[d.at:], w)
	if found {
		d.at += len(w)
	}
	return found
}

func (d *decoder) value(depth int) (v Value) {
	c := d.peek()
	start := d.at
	switch {
	case c == '"':
		v.Data = d.box(d.string())
	case c == '{' && depth >= MaxDepth, c == '[' && depth >= MaxDepth:
		d.fail(start, fmt.Sprintf("data nests deeper than the limit of %d levels", MaxDepth))
	case c == '{':
		v.Data = d.object(depth + 1)
	case c == '[':
		v.Data = d.array(depth + 1)
	case c == '-', isDigit(c):
		v = d.number()
	case d.word("true"):
		v.Data = true
	case d.word("false"):
		v.Data = false
	case d.word("null"):
		v.Data = Null{}
	default:
		d.expected("a value")
	}
	if d.file != nil {
		v.Origin = Written(d.file.Span(start, d.at))
	}
	return v
}

// box returns s as a datum. Each conversion to an interface allocates, so a recent one is used again.
func (d *decoder) box(s string) any {
	if d.recent == nil || s == "" {
		return s
	}
	hash := len(s)*131 + int(s[0])*31 + int(s[len(s)/2])*7 + int(s[len(s)-1])
	slot := &d.recent[hash%len(d.recent)]
	if old, _ := (*slot).(string); old != s {
		*slot = s
	}
	return *slot
}

func (d *decoder) array(depth int) *Array {
	d.at++
	if d.accept(']') {
		return &Array{}
	}
	base := len(d.items)
	for more := true; more; more = d.accept(',') {
		item := d.value(depth)
		d.items = append(d.items, item)
	}
	if !d.accept(']') {
		d.expected("',' or ']'")
	}
	a := &Array{Items: slices.Clone(d.items[base:])}
	d.items = d.items[:base]
	return a
}

func (d *decoder) object(depth int) *Object {
	d.at++
	if d.accept('}') {
		return &Object{}
	}
	base := len(d.fields)
	for more := true; more; more = d.accept(',') {
		if d.peek() != '"' {
			d.expected("a key in double quotes")
			break
		}
		start := d.at
		f := Field{Key: d.string()}
		if d.file != nil {
			f.KeySpan = new(d.file.Span(start, d.at))
		}
		if !d.accept(':') {
			d.expected("':'")
		}
		if d.mayShare(f.Key) {
			f.Value = d.sharedObject(f.Key, depth)
		} else {
			f.Value = d.value(depth)
		}
		d.fields = append(d.fields, f)
	}
	if !d.accept('}') {
		d.expected("',' or '}'")
	}
	o := MakeObject(len(d.fields) - base)
	for _, f := range d.fields[base:] {
		if d.file != nil && o.Find(f.Key) >= 0 {
			d.fail(int(f.KeySpan.Start), fmt.Sprintf("%s %q", DuplicateKey, f.Key))
		}
		o.Put(f)
	}
	d.fields = d.fields[:base]
	return o
}

func (d *decoder) mayShare(key string) bool {
	return d.last != nil && (d.isSharing || key == d.sharesBelow) && d.peek() == '{'
}

// sharedObject reads the object under key, unless it is written just as the last one under that key was.
func (d *decoder) sharedObject(key string, depth int) Value {
	start := d.at
	if last, seen := d.last[key]; seen && last.depth == depth && strings.HasPrefix(d.text[start:], last.text) {
		d.at += len(last.text)
		return last.object
	}
	wasSharing := d.isSharing
	d.isSharing = true
	object := d.value(depth)
	d.isSharing = wasSharing
	d.last[key] = reading{object, d.text[start:d.at], depth}
	return object
}

func (d *decoder) string() string {
	text := d.text
	start := d.at
	escaped := false
	for i := start + 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			d.at = i + 1
			if escaped {
				return d.unescape(start)
			}
			return text[start+1 : i]
		case c == '\\':
			escaped = true
			i++
		case c < ' ':
			d.fail(i, "a string holds a line break or control character; escape it, or close the string")
			return ""
		}
	}
	d.fail(start, "string is never closed")
	return ""
}

func (d *decoder) unescape(start int) string {
	quoted := d.text[start:d.at]
	// JSON held in a string, as in an annotation, is common and escapes nothing but quotes.
	onlyQuotes := strings.Count(quoted, `\`) == strings.Count(quoted, `\"`) && !strings.HasSuffix(quoted, `\"`)
	if onlyQuotes {
		return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
	}
	var s string
	if json.Unmarshal([]byte(quoted), &s) != nil {
		d.fail(start, "string has an invalid escape")
	}
	return s
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func (d *decoder) digits() {
	start := d.at
	for d.at < len(d.text) && isDigit(d.text[d.at]) {
		d.at++
	}
	if d.at == start {
		d.expected("a digit")
	}
}

func (d *decoder) number() Value {
	start := d.at
	d.word("-")
	if !d.word("0") {
		d.digits()
	}
	whole := d.at
	if d.word(".") {
		d.digits()
	}
	if d.word("e") || d.word("E") {
		if !d.word("+") {
			d.word("-")
		}
		d.digits()
	}
	if d.at == whole {
		return Integer(d.text[start:whole])
	}
	n, err := strconv.ParseFloat(d.text[start:d.at], 64)
	if err != nil {
		d.fail(start, "number is out of range")
	}
	return Value{Data: n}
}
