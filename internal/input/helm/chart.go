package helm

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/vendored"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// The limits on a chart together with its subcharts.
const (
	maxChartSize  = 100 << 20 // unpacked; Helm has the same
	maxChartDepth = 32        // of subcharts, and of folders
)

// A bundle is a chart as Helm's loader gives it, which is never changed, and the files behind it.
type bundle struct {
	root  *chart.Chart
	files map[*common.File]func() *source.File
}

// file returns a file of a chart, or of a copy of that chart, or nil.
func (b *bundle) file(c *chart.Chart, name string) *source.File {
	for _, f := range c.Raw {
		if f.Name == name {
			return b.files[f]()
		}
	}
	return nil
}

// A location is where the files of one chart lie.
type location struct {
	shown string
	dir   string // empty within an archive
	depth int    // of the chart among subcharts
}

func (l location) below(name string) location {
	l.shown = path.Join(l.shown, name)
	if l.dir != "" {
		l.dir = filepath.Join(l.dir, filepath.FromSlash(name))
	}
	return l
}

func (l location) file(name string, data []byte) *source.File {
	at := l.below(name)
	return &source.File{Name: at.shown, Path: at.dir, Text: string(data)}
}

// A chartLoader reads a chart through the build's files, and hands each chart in it to Helm's loader.
type chartLoader struct {
	*input.Context
	request input.Request

	files   map[*common.File]func() *source.File
	size    int64
	missing []error
}

func (l *chartLoader) loadRequested() (*bundle, error) {
	args := l.request.Args
	for _, address := range []value.Value{args.Get("repo"), args.Get("chart")} {
		if hasPassword := vendored.Public(address.Str()) != address.Str(); hasPassword {
			l.Secrets.Add(address)
		}
	}
	var at string
	var err error
	if ref := (vendored.Ref{Chart: args.Get("chart").Str(), Repo: args.Get("repo").Str(), Version: args.Get("version").Str()}); isRemote(ref) {
		at, err = l.findVendored(ref, args.Get("chart").Span())
	} else {
		at, err = l.Path(l.request, args.Get("chart"))
	}
	if err != nil {
		return nil, err
	}
	l.files = map[*common.File]func() *source.File{}
	root, err := l.load(at, 0)
	if err != nil {
		return nil, err
	}
	b := &bundle{root: root, files: l.files}
	if root.Metadata.Type == "library" {
		return nil, source.Errorf(lineOf(b.file(root, "Chart.yaml"), "type:"), "%s is a library chart, which declares no objects", root.Name())
	}
	return b, nil
}

// load reads the chart in a folder or an archive.
func (l *chartLoader) load(at string, depth int) (*chart.Chart, error) {
	where := location{shown: l.Name(at), depth: depth}
	if info, err := os.Stat(at); err != nil || !info.IsDir() {
		data, err := l.readFile(at)
		if err != nil {
			return nil, err
		}
		return l.unpack(data, where)
	}
	// Nothing is read from a folder that is no chart, as it may be of any size.
	if _, err := os.Stat(filepath.Join(at, "Chart.yaml")); err != nil {
		return nil, fmt.Errorf("%s is no chart: it has no Chart.yaml", where.shown)
	}
	rules := ignore.Empty()
	if data, err := l.readFile(filepath.Join(at, ignore.HelmIgnore)); err == nil {
		if rules, err = ignore.Parse(bytes.NewReader(data)); err != nil {
			return nil, fmt.Errorf("%s: %w", where.below(ignore.HelmIgnore).shown, err)
		}
	}
	rules.AddDefaults()
	files, err := l.readFolder(at, "", rules)
	if err != nil {
		return nil, err
	}
	where.dir = at
	return l.assemble(files, where)
}

// readFolder reads the files below a folder of a chart. Like Helm, it follows links.
func (l *chartLoader) readFolder(dir, name string, rules *ignore.Rules) (files []*archive.BufferedFile, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if strings.Count(name, "/") > maxChartDepth {
		return nil, fmt.Errorf("%s: folders nest deeper than the limit of %d levels; does a link lead in a circle?", l.Name(dir), maxChartDepth)
	}
	for _, entry := range entries {
		at := filepath.Join(dir, entry.Name())
		inner := path.Join(name, entry.Name())
		info, err := os.Stat(at)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: it leads nowhere", l.Name(at))
		}
		if rules.Ignore(inner, info) {
			continue
		}
		if entry.Type()&os.ModeSymlink != 0 {
			if at, err = l.reach(at); err != nil {
				return nil, err
			}
		}
		if info.IsDir() {
			below, err := l.readFolder(at, inner, rules)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
			continue
		}
		data, err := l.readFile(at)
		if err != nil {
			return nil, err
		}
		files = append(files, &archive.BufferedFile{Name: inner, Data: bytes.TrimPrefix(data, []byte(source.BOM))})
	}
	return files, nil
}

// reach returns the real form of a path, if the request may read there.
func (l *chartLoader) reach(at string) (string, error) {
	real, err := filepath.EvalSymlinks(at)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: no such file or folder", l.Name(at))
	}
	return real, l.Confine(l.request, real)
}

func (l *chartLoader) readFile(at string) ([]byte, error) {
	info, err := os.Stat(at)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot read %s: it is not a plain file", l.Name(at))
	}
	if err := l.charge(info.Size(), l.Name(at)); err != nil {
		return nil, err
	}
	return l.ReadBytes(at)
}

func (l *chartLoader) charge(size int64, name string) error {
	// An empty file counts too, or links could make any number of them.
	const leastSize = 1 << 10
	if l.size += max(size, leastSize); l.size > maxChartSize {
		return fmt.Errorf("%s: the chart is larger than the limit of %d MiB", name, maxChartSize>>20)
	}
	return nil
}

func (l *chartLoader) unpack(data []byte, where location) (*chart.Chart, error) {
	files, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s is neither a chart's folder nor a packed chart: %w", where.shown, err)
	}
	for _, f := range files {
		if err := l.charge(int64(len(f.Data)), where.shown); err != nil {
			return nil, err
		}
	}
	where.dir = ""
	return l.assemble(files, where)
}

// assemble makes a chart of its files. Subcharts are loaded one by one, because Helm's loader forgets where they lay.
func (l *chartLoader) assemble(files []*archive.BufferedFile, where location) (*chart.Chart, error) {
	if where.depth > maxChartDepth {
		return nil, fmt.Errorf("%s: subcharts nest deeper than the limit of %d levels", where.shown, maxChartDepth)
	}
	var own []*archive.BufferedFile
	subcharts := map[string][]*archive.BufferedFile{}
	for _, f := range files {
		rest, inSubchart := strings.CutPrefix(f.Name, "charts/")
		if !inSubchart || path.Ext(rest) == ".prov" {
			own = append(own, f)
		} else if folder, name, _ := strings.Cut(rest, "/"); strings.IndexAny(folder, "_.") != 0 {
			subcharts[folder] = append(subcharts[folder], &archive.BufferedFile{Name: name, Data: f.Data})
		}
	}
	c, err := loader.LoadFiles(own)
	if err != nil {
		return nil, placeLoadError(err, own, where)
	}
	for _, f := range slices.Concat(c.Raw, c.Templates, c.Files) {
		l.files[f] = sync.OnceValue(func() *source.File { return where.file(f.Name, f.Data) })
	}
	var problems source.Diagnostics
	for _, folder := range slices.Sorted(maps.Keys(subcharts)) {
		inner := where.below("charts/" + folder)
		inner.depth++
		var subchart *chart.Chart
		if path.Ext(folder) == ".tgz" {
			subchart, err = l.unpack(subcharts[folder][0].Data, inner)
		} else {
			subchart, err = l.assemble(subcharts[folder], inner)
		}
		if err == nil {
			c.AddDependency(subchart)
		} else if problems.Add(err); len(l.missing) == 0 {
			return nil, problems
		}
	}
	if len(problems) == 0 {
		problems.Add(l.addDependencies(c, where))
	}
	return c, problems.Err()
}

// copyChart returns a copy of all that Helm changes when it works out which subcharts take part.
func copyChart(original *chart.Chart) *chart.Chart {
	c := *original
	metadata := *original.Metadata
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	c.Metadata = &metadata
	c.SetDependencies()
	for _, subchart := range original.Dependencies() {
		c.AddDependency(copyChart(subchart))
	}
	return &c
}

// findVendored returns the path of the repository's copy of a remote chart.
func (l *chartLoader) findVendored(ref vendored.Ref, at source.Span) (string, error) {
	store, err := vendored.Open(l.Dir, l.Repository)
	if err != nil {
		return "", err
	}
	found, err := store.Find(ref)
	if missing, ok := errors.AsType[*vendored.MissingError](err); ok {
		l.missing = append(l.missing, missing)
		return "", source.Errorf(at, "%v", err)
	}
	return found, err
}

func isRemote(ref vendored.Ref) bool { return ref.Repo != "" || strings.Contains(ref.Chart, "://") }
