package kustomize

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/imageref"
)

// A token is digits, so that it can stand wherever a tag, a label or a count can.
const (
	tokenPrefix = "73190"
	tokenDigits = 8
)

// markPrefix begins the annotation with which a writer stamps an object.
// The engine keeps annotations of this domain through a JSON patch that replaces them all.
const markPrefix = "internal.config.kubernetes.io/writer-"

// A scalar is a value as it is written in some file.
type scalar struct {
	origin *value.Origin
	text   string
	// write changes it so that a field which it gives has a new value. It is nil if there is no such way.
	write func(*edit.Editors, value.Value) (edit.Patch, error)
}

func scalarOf(v value.Value) scalar {
	origin := v.Origin.Resolved()
	write := func(editors *edit.Editors, now value.Value) (edit.Patch, error) {
		if origin != nil && origin.How == value.Converted {
			whole, _ := origin.Invert(now) // see ImageEntry
			return editors.Replace(origin.From.Span, value.Value{}, whole)
		}
		if origin == nil || origin.How != value.Literal {
			return nil, errors.New("it is written within a quoted text")
		}
		return editors.Replace(origin.Span, v, now)
	}
	return scalar{origin: origin, text: v.Text(), write: write}
}

func computedFrom(v value.Value) *value.Origin {
	if v.Origin == nil {
		return nil
	}
	return value.Derive(value.Computed, v.Span(), v.From(v.Origin.Resolved()))
}

// A writer is something that gives objects fields: a resource, a generator, a patch, or a kustomization.
type writer struct {
	// document holds what it writes, where an object would have it.
	document value.Value
	kind     writerKind
	// entry is a generator's, in its kustomization.
	entry value.Value
}

type writerKind uint8

const (
	declares  writerKind = iota // a resource, whose document is written out
	merges                      // a strategic merge patch, likewise
	generates                   // the document is made up from here on
	transforms
)

// A tokenizer makes the input of the run that finds origins. It goes through
// the tree in the engine's order, so that a later writer has a higher number.
type tokenizer struct {
	*tree
	texts   map[string][]byte // to read in place of files, by real path
	scalars []scalar          // by the number of their tokens
	writers []writer          // by the number of their marks
	// newNames are those that images are given. They steer later entries, so they get no token.
	newNames []value.Value
	// copiedKinds are those from which replacements and JSON patches copy.
	copiedKinds []string
	// cuts means that some replacement puts a part of one text into another.
	cuts bool

	tokensOf map[string][]string // by the text that they stand for
	// elementKeys are the fields by which something finds an element of a list.
	elementKeys []string
}

// anyKind is the kind of a selector that names none.
const anyKind = ""

// mergeKeys are the fields by which strategic merge patches pair the elements of Kubernetes's own lists, the likeliest first.
var mergeKeys = []string{"mountPath", "devicePath", "containerPort", "port", "name", "ip", "topologyKey", "uid", "type", "protocol", "whenUnsatisfiable"}

func tokenize(t *tree) *tokenizer {
	z := &tokenizer{tree: t, texts: map[string][]byte{}, tokensOf: map[string][]string{}, elementKeys: slices.Clone(mergeKeys)}
	// A replacement may find an element by any field: containers.[name=web].image.
	lookup := regexp.MustCompile(`\.\[([\w./-]+)=`)
	for _, parsed := range t.files {
		for _, match := range lookup.FindAllStringSubmatch(parsed.file.Text, -1) {
			z.elementKeys = append(z.elementKeys, match[1])
		}
	}
	z.folder(t.root.Dir, t.root.Dir)
	return z
}

func (z *tokenizer) token(s scalar) string {
	token := fmt.Sprintf("%s%0*d", tokenPrefix, tokenDigits, len(z.scalars))
	z.scalars = append(z.scalars, s)
	z.tokensOf[s.text] = append(z.tokensOf[s.text], token)
	return token
}

// scalarIn returns the scalar of the last token in a text, or nil.
func (z *tokenizer) scalarIn(text string) *scalar {
	for at := len(text) - len(tokenPrefix) - tokenDigits; at >= 0; at-- {
		digits, isToken := strings.CutPrefix(text[at:], tokenPrefix)
		if !isToken {
			continue
		}
		if n, err := strconv.ParseUint(digits[:tokenDigits], 10, 32); err == nil && int(n) < len(z.scalars) {
			return &z.scalars[n]
		}
	}
	return nil
}

// mark adds a writer, and returns the name of its annotation.
func (z *tokenizer) mark(w writer) string {
	z.writers = append(z.writers, w)
	return markPrefix + strconv.Itoa(len(z.writers)-1)
}

// writersOf returns the writers that have stamped an object of the run, in their order.
func (z *tokenizer) writersOf(o value.Value) (writers []*writer) {
	var numbers []int
	for key := range o.Get("metadata", "annotations").Object().Keys() {
		n, err := strconv.Atoi(strings.TrimPrefix(key, markPrefix))
		if strings.HasPrefix(key, markPrefix) && err == nil && n >= 0 && n < len(z.writers) {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	for _, n := range numbers {
		writers = append(writers, &z.writers[n])
	}
	return writers
}

// marked is the value of every mark.
var marked = value.String("yes")

// object returns a copy of a resource or of a strategic merge patch, with tokens and a mark.
func (z *tokenizer) object(o value.Value, kind writerKind) value.Value {
	copied := z.node(o.Clone(), nil)
	// A patch with null annotations removes them all.
	removesAnnotations := kind == merges && o.Get("metadata", "annotations").Kind() == value.KindNull
	if !removesAnnotations {
		copied.Put(value.Keys("metadata", "annotations", z.mark(writer{document: o, kind: kind})), marked)
	}
	return copied
}

// node puts tokens, in place, into what lies at a path of an object.
func (z *tokenizer) node(v value.Value, at value.Path) value.Value {
	items := v.Items()
	for i := range items {
		items[i] = z.node(items[i], append(at, value.Step{Index: i, Element: true}))
	}
	fields := v.Fields()
	for i := range fields {
		fields[i].Value = z.node(fields[i].Value, append(at, value.Step{Key: fields[i].Key}))
	}
	if v.Container() || v.Nullish() || z.steers(at) {
		return v
	}
	token := z.token(scalarOf(v))
	if at.Last() == "image" && v.Str() != "" {
		// An entry of images finds an image by its name, so the token is the tag.
		token = imageref.Split(v.Str()).Name + ":" + token
	}
	return value.String(token)
}

// identity are the paths by which the engine tells objects apart.
var identity = []string{"apiVersion", "kind", "metadata.name", "metadata.namespace"}

func isIdentity(at value.Path) bool { return len(at) <= 2 && slices.Contains(identity, at.String()) }

// steers reports whether the engine would do something else if the scalar at a path were another.
func (z *tokenizer) steers(at value.Path) bool {
	key := at.Last()
	isOfElement := len(at) > 1 && at[len(at)-2].Element
	isOption := strings.Contains(key, "config.kubernetes.io/") || strings.Contains(key, "config.k8s.io/")
	isDirective := strings.HasPrefix(key, "$")
	return isIdentity(at) || isOption || isDirective || (isOfElement && slices.Contains(z.elementKeys, key))
}

// selectors rewrites, in place, the label and annotation selectors within v to select by tokens.
func (z *tokenizer) selectors(v value.Value) {
	v.Rewrite(func(node value.Value) value.Value {
		for _, key := range []string{"labelSelector", "annotationSelector"} {
			if selector := field(node, key); selector.Str() != "" {
				set(node, key, value.String(z.selector(selector.Str())))
			}
		}
		return node
	})
}

func (z *tokenizer) selector(text string) string {
	requirements, err := labels.ParseToRequirements(text)
	if err != nil {
		return text
	}
	var terms []string
	for _, r := range requirements {
		accepted := r.ValuesUnsorted()
		for _, text := range r.ValuesUnsorted() {
			accepted = append(accepted, z.tokensOf[text]...)
		}
		switch r.Operator() {
		case selection.Equals, selection.DoubleEquals, selection.In:
			terms = append(terms, r.Key()+" in ("+strings.Join(accepted, ",")+")")
		case selection.NotEquals, selection.NotIn:
			terms = append(terms, r.Key()+" notin ("+strings.Join(accepted, ",")+")")
		default:
			terms = append(terms, r.String())
		}
	}
	return strings.Join(terms, ",")
}

// set gives a field of a kustomization a value, under the spelling that it has.
func set(v value.Value, key string, child value.Value) {
	v.Put(value.Keys(spelling(v, key)), child)
}
