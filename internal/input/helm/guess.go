package helm

import (
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/cantor-iac/cantor/internal/input/helm/trace"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/imageref"
)

// guesses yields the guesses for a change, the likeliest and smallest first.
func (s *search) guesses(w *want) iter.Seq[guess] {
	return func(yield func(guess) bool) {
		old := w.object.body.At(w.Path)
		var direct []guess
		switch {
		case w.New.Nullish():
			direct = s.removals(w, old)
		case old.Defined() && old.Scalar():
			pieces := s.find(w.object.document, old.Origin.Span).Pieces
			direct = s.replacements(pieces, old, w.New)
			if w.Path.Last() == "image" {
				before := imageref.Split(old.Str())
				after := imageref.Split(w.New.Str())
				// A new digest belongs in its own key, even though the tag's would take it.
				if guesses := s.imageGuesses(pieces, before, after); before.Digest != after.Digest {
					direct = append(guesses, direct...)
				} else {
					direct = append(direct, guesses...)
				}
			}
		}
		for _, g := range direct {
			if !yield(g) {
				return
			}
		}
		for _, g := range s.grafts(w) {
			if !yield(g) {
				return
			}
		}
	}
}

// keysOf returns the keys that may set a piece, as users write them.
func (s *search) keysOf(piece trace.Piece) (keys []value.Path) {
	for _, key := range piece.Mark.All() {
		if len(key.Path) > 0 {
			keys = append(keys, s.asWritten(key.Path))
		}
	}
	// To begin using a key that the whole chart shares is the last resort.
	isLastResort := func(key value.Path) bool { return isChartWide(key) && s.effective.At(key).Text() == "" }
	keys = slices.Concat(
		slices.DeleteFunc(slices.Clone(keys), isLastResort),
		slices.DeleteFunc(keys, func(key value.Path) bool { return !isLastResort(key) }),
	)
	return keys
}

// replacements guesses how a scalar gets another value, by the pieces that it was put together from.
func (s *search) replacements(pieces []trace.Piece, old, now value.Value) (guesses []guess) {
	before := old.Text()
	after := now.Text()
	add := func(key value.Path, text string) {
		for _, v := range s.typed(key, text, now) {
			guesses = append(guesses, guess{{key, v}})
		}
	}
	if now.Container() {
		for _, piece := range pieces {
			for _, key := range s.keysOf(piece) {
				guesses = append(guesses, s.assign(key, now))
			}
		}
		return guesses
	}

	// Several pieces changed, as the registry, the name and the tag of an image may. Setting each keeps their meanings.
	if g := s.piecewise(pieces, before, after); len(g) > 1 {
		guesses = append(guesses, g)
	}
	// One piece changed. The last is tried first: it is the tag that follows an image's name.
	for _, piece := range slices.Backward(pieces) {
		text, fits := inPlaceOf(strings.Trim(piece.Text, `"' `), before, after)
		for _, key := range s.keysOf(piece) {
			if fits && !s.effective.At(key).Container() {
				add(key, text)
			}
		}
	}
	// The pieces are not the keys' own texts: some function came between.
	word := changedWord(before, after)
	for _, piece := range slices.Backward(pieces) {
		for _, key := range s.keysOf(piece) {
			current := s.effective.At(key)
			if text, fits := inPlaceOf(current.Text(), before, after); fits && current.Text() != "" {
				add(key, text)
			} else if strings.Count(current.Str(), before) == 1 {
				add(key, strings.Replace(current.Str(), before, after, 1))
			} else if current.Nullish() || current.Data == "" {
				add(key, word)
				add(key, after)
			} else if !current.Container() && len(pieces) == 1 {
				add(key, after)
			}
			// The template may add to a number, as to a probe's timeout.
			if current.Kind() == value.KindNumber && old.Kind() == value.KindNumber && now.Kind() == value.KindNumber {
				guesses = append(guesses, guess{{key, value.Number(current.Num() + now.Num() - old.Num())}})
			}
			if text, fits := withChangedLines(current.Str(), before, after); fits {
				add(key, text)
			}
		}
	}
	return guesses
}

// withChangedLines makes in text the changes that turn before into after. It is for a
// key that holds a part of a file, or a template for it, and so has only some of its lines.
func withChangedLines(text, before, after string) (changed string, fits bool) {
	if text == "" || !strings.Contains(before, "\n") {
		return "", false
	}
	const end = "\n"
	before += end
	// Line ends around the text let its first and last lines be found like any other.
	changed = end + text + end
	for _, hunk := range udiff.Lines(before, after+end) {
		old := before[hunk.Start:hunk.End]
		above := before[strings.LastIndex(before[:max(hunk.Start-1, 0)], end)+1 : hunk.Start]
		below, _, _ := strings.Cut(before[hunk.End:], end)
		// A neighbouring line places an insertion, and tells equal lines apart.
		contexts := [][2]string{{end, ""}, {end + above, ""}, {end, below + end}}
		i := slices.IndexFunc(contexts, func(c [2]string) bool { return strings.Count(changed, c[0]+old+c[1]) == 1 })
		if i < 0 {
			return "", false
		}
		changed = strings.Replace(changed, contexts[i][0]+old+contexts[i][1], contexts[i][0]+hunk.New+contexts[i][1], 1)
	}
	return strings.TrimSuffix(strings.TrimPrefix(changed, end), end), true
}

// typed returns the values that a key may need in order to print text. It keeps its type where it can.
func (s *search) typed(key value.Path, text string, live value.Value) (values []value.Value) {
	kind := s.effective.At(key).Kind()
	if live.Kind() != value.KindString && live.Text() == text && kind != value.KindString {
		kind = live.Kind()
	}
	n, err := strconv.ParseFloat(text, 64)
	readsBackAsNumber := err == nil && value.FormatNumber(n) == text && !math.IsInf(n, 0) && !math.IsNaN(n)
	if kind == value.KindNumber && readsBackAsNumber {
		values = append(values, value.Number(n))
	}
	if kind == value.KindBool && (text == "true" || text == "false") {
		values = append(values, value.Bool(text == "true"))
	}
	isUnset := s.effective.At(key).Data == ""
	if isUnset && live.Kind() != value.KindString && live.Text() == text {
		values = append(values, live)
	}
	return append(values, value.String(text))
}

// inPlaceOf returns what after has where before has part, if all around that is the same in both.
func inPlaceOf(part, before, after string) (text string, fits bool) {
	for at := len(before) - len(part); at >= 0; at-- {
		head := before[:at]
		tail := before[at+len(part):]
		isAround := len(head)+len(tail) <= len(after) && strings.HasPrefix(after, head) && strings.HasSuffix(after, tail)
		if isAround && strings.HasPrefix(before[at:], part) {
			return after[len(head) : len(after)-len(tail)], true
		}
	}
	return "", false
}

// changedWord returns the stretch of after, between separators, that holds all that differs from before.
func changedWord(before, after string) string {
	const separators = ":=@/ ,\n"
	start := strings.LastIndexAny(commonPrefix(before, after), separators) + 1
	end := len(after)
	for at := end - 1; at >= start && strings.HasSuffix(before, after[at:]); at-- {
		if strings.ContainsRune(separators, rune(after[at])) {
			end = at
		}
	}
	return after[start:end]
}

// piecewise matches a new text against what lay between the pieces of the old one, and sets each piece that differs.
func (s *search) piecewise(pieces []trace.Piece, before, after string) (g guess) {
	pattern := "(?s)^"
	var found []trace.Piece
	for _, piece := range pieces {
		piece.Text = strings.Trim(piece.Text, `"' `)
		between, rest, ok := strings.Cut(before, piece.Text)
		// A separator may depend on whether a key is set. It is the template's all the same.
		if ok && strings.Trim(piece.Text, ":/@-=") != "" {
			pattern += regexp.QuoteMeta(between) + "(" + regexp.QuoteMeta(piece.Text) + "|.+?)"
			found = append(found, piece)
			before = rest
		}
	}
	compiled, err := regexp.Compile(pattern + regexp.QuoteMeta(before) + "$")
	if err != nil {
		return nil
	}
	for i, text := range compiled.FindStringSubmatch(after) {
		if i == 0 || text == found[i-1].Text {
			continue
		}
		keys := s.keysOf(found[i-1])
		if len(keys) == 0 {
			return nil
		}
		g = append(g, assignment{keys[0], s.typed(keys[0], text, value.String(after))[0]})
	}
	return g
}

// removals guesses how a field goes away: with the key that it comes from, or with one that holds that key.
func (s *search) removals(w *want, old value.Value) (guesses []guess) {
	if !old.Defined() {
		return nil
	}
	keys := []value.Path{s.keyOfAll(w.object.document, old)}
	if old.Scalar() {
		keys = append(keys, s.decidingKeys(s.find(w.object.document, old.Origin.Span))...)
	}
	for _, key := range keys {
		if len(key) == 0 {
			continue
		}
		guesses = append(guesses, guess{s.removal(key)})
		// A container of one entry has that entry's key.
		if len(key) > 1 && old.Container() {
			guesses = append(guesses, guess{s.removal(key[:len(key)-1])})
		}
	}
	return guesses
}

// removal returns the assignment that takes a key away. Helm removes a default that is set to null.
func (s *search) removal(key value.Path) assignment {
	_, inList := listAround(key)
	layers := slices.DeleteFunc(slices.Concat(s.given, s.tracing().defaults), func(l layer) bool { return !l.At(key).Defined() })
	target := s.target(key)
	isInOnlyLayer := len(layers) == 1 && target != nil && target.At(key).Defined()
	if inList || isInOnlyLayer {
		return assignment{key: key}
	}
	return assignment{key, value.Of(nil)}
}

// assign returns the assignments that give a key a value. A map is set entry by entry, so that what else is written in it stays.
func (s *search) assign(key value.Path, v value.Value) (g guess) {
	if v.Object() == nil || v.Empty() {
		if value.Equal(s.effective.At(key), v) {
			return nil
		}
		return guess{{key, v}}
	}
	for _, f := range v.Fields() {
		if !f.Value.Nullish() {
			g = append(g, s.assign(key.Key(f.Key), f.Value)...)
		}
	}
	return g
}
