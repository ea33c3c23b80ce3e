package lsp

import (
	"context"
	"maps"
	"slices"
	"sync"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/source"
)

// A document is a file as the editor has it.
type document struct {
	text    string
	version protocol.Integer
}

// A workspace holds what the editor has open, and keeps the builds of it current.
type workspace struct {
	names
	ctx    context.Context //nolint:containedctx // passes outlive the notifications that start them
	given  engine.Source
	notify func(method string, params any)

	mu        sync.Mutex
	folders   []string
	documents map[string]document // by path
	// readings hold what the user has had read of the live system, by the key of its unit.
	readings map[string]*engine.Session
	// changed holds the paths that no finished pass has seen in their present state.
	changed map[string]bool
	// mayHaveMoved means that open files may now belong to other sources.
	mayHaveMoved bool
	newest       *pass

	// These belong to the pass that is running.
	units     []*unit
	homes     map[string]string // by the path of each open file, the key of its unit or ""
	published map[string]publication
}

// A pass brings the units up to date with the documents as they were when it began.
type pass struct {
	cancel context.CancelFunc
	done   chan struct{}

	documents map[string]document
	readings  map[string]*engine.Session
	changed   []string
	// units and homes are set once it has finished, and not if it was cancelled.
	units []*unit
	homes map[string]string
}

func newWorkspace(ctx context.Context, given engine.Source, notify func(string, any)) *workspace {
	idle := &pass{cancel: func() {}, done: make(chan struct{}), homes: map[string]string{}}
	close(idle.done)
	return &workspace{
		ctx: ctx, given: given, notify: notify, newest: idle,
		documents: map[string]document{}, readings: map[string]*engine.Session{}, changed: map[string]bool{},
	}
}

func (w *workspace) addFolder(uri string) {
	if path := w.pathOf(uri); path != "" {
		w.folders = append(w.folders, path)
	}
}

// change makes an update that bears on the file at path, and starts a pass in place of the one in progress.
func (w *workspace) change(path string, update func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	update()
	w.changed[path] = true
	previous := w.newest
	previous.cancel()
	ctx, cancel := context.WithCancel(w.ctx)
	p := &pass{
		cancel: cancel, done: make(chan struct{}),
		documents: maps.Clone(w.documents), readings: maps.Clone(w.readings), changed: slices.Collect(maps.Keys(w.changed)),
	}
	w.newest = p
	relocates := w.mayHaveMoved
	go func() {
		defer close(p.done)
		<-previous.done
		if relocates {
			w.homes = nil
		}
		w.run(ctx, p)
		w.mu.Lock()
		defer w.mu.Unlock()
		if ctx.Err() == nil {
			p.units = w.units
			p.homes = w.homes
			clear(w.changed)
			w.mayHaveMoved = false
		}
	}()
}

func (w *workspace) run(ctx context.Context, p *pass) {
	given := w.given
	given.Overlay = p.overlay()
	units := w.locate(ctx, p, given)
	var stale []*unit
	for i, u := range units {
		if u.session != p.readings[u.key] || u.isTouchedBy(p.changed) {
			u.source.Overlay = given.Overlay
			units[i] = &unit{key: u.key, source: u.source, session: p.readings[u.key]}
			stale = append(stale, units[i])
		}
	}
	// The selected environment comes first, and is shown before the others are built.
	for _, step := range []func(*unit, context.Context){(*unit).examineFirst, (*unit).examineRest} {
		for _, u := range stale {
			step(u, ctx)
		}
		if ctx.Err() != nil {
			return
		}
		w.publish(p, units)
	}
	w.units = units
}

// locate returns the units of the folders and of the open files. Those that are known are copies, with their builds.
func (w *workspace) locate(ctx context.Context, p *pass, given engine.Source) (units []*unit) {
	add := func(u *unit) {
		if !slices.ContainsFunc(units, func(other *unit) bool { return other.key == u.key }) {
			units = append(units, new(*u))
		}
	}
	known := map[string]*unit{}
	for _, u := range w.units {
		known[u.key] = u
	}
	adopt := func(s engine.Source) string {
		u := newUnit(s)
		if known[u.key] == nil {
			known[u.key] = u
		}
		add(known[u.key])
		return u.key
	}
	if given.ReplacesSource() {
		adopt(given)
	}
	for _, folder := range w.folders {
		around := engine.Source{Options: given.OwnSource()}
		around.WorkDir = folder
		if s, hasConfig := new(engine.Engine).ProjectAt(around); hasConfig {
			adopt(s)
		}
	}
	homes := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(p.documents)) {
		key, isKnown := w.homes[path]
		if isKnown && known[key] != nil {
			add(known[key])
		} else if s, found := new(engine.Engine).Locate(ctx, given, p.file(path)); found {
			key = adopt(s)
		}
		homes[path] = key
	}
	if ctx.Err() == nil {
		w.homes = homes
	}
	return units
}

// settled waits for the builds of the newest texts.
func (w *workspace) settled(ctx context.Context) (*pass, error) {
	for {
		w.mu.Lock()
		p := w.newest
		w.mu.Unlock()
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-p.done:
		}
		if p.homes != nil {
			return p, nil
		}
	}
}

func (p *pass) overlay() map[string]string {
	texts := make(map[string]string, len(p.documents))
	for path, d := range p.documents {
		texts[path] = d.text
	}
	return texts
}

// file returns the text at a path: the editor's, else that on disk, else none.
func (p *pass) file(path string) *source.File {
	if d, isOpen := p.documents[path]; isOpen {
		return &source.File{Name: path, Path: path, Text: d.text}
	}
	if file, err := source.Read(path, path); err == nil {
		return file
	}
	return &source.File{Name: path, Path: path}
}

// unitOf returns the unit that builds the file at a path, or nil. Without a path it is the first.
func (p *pass) unitOf(path string) *unit {
	for _, matches := range []func(*unit) bool{
		func(u *unit) bool { return u.key == p.homes[path] || path == "" },
		func(u *unit) bool { return u.isTouchedBy([]string{path}) },
	} {
		if i := slices.IndexFunc(p.units, matches); i >= 0 {
			return p.units[i]
		}
	}
	return nil
}
