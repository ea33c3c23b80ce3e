package importer

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/project/sops"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// A Gathering is all that one import takes in.
type Gathering struct {
	Inputs []Input
	// Environment is one for which the source can be built, if it needs one.
	Environment string

	project *project.Project
	warn    func(format string, args ...any)
	bundles []bundle
	sealed  []sealed
}

// A bundle is a chart or a kustomization.
type bundle struct {
	source input.Bundler
	flags  input.Flags // with absolute paths
	path   string      // what the first flag names
	folder string      // as [Input.Folder]
	// reads and makes are the files and the resources of its build.
	reads, makes []string
	// isPerEnvironment means that path holds a folder for each environment, and the selected one is meant.
	isPerEnvironment bool
}

// A sealed file is one that SOPS has encrypted.
type sealed struct {
	file   *source.File
	folder string
}

// Gather returns an empty gathering, for a command that runs in p.
func Gather(p *project.Project, warn func(format string, args ...any)) *Gathering {
	return &Gathering{project: p, warn: warn}
}

// IsEmpty reports whether there is nothing to import.
func (g *Gathering) IsEmpty() bool { return len(g.Inputs)+len(g.bundles)+len(g.sealed) == 0 }

// HasBundles reports whether it holds a chart or a kustomization.
func (g *Gathering) HasBundles() bool { return len(g.bundles) > 0 }

// AddStream takes the document that a stream gives.
func (g *Gathering) AddStream(stream io.Reader) error {
	file, err := source.ReadFrom(stream, "stdin")
	if err != nil {
		return err
	}
	return g.addFile(file, "")
}

// AddPath takes a file, a bundle, or all that a folder holds but for the output.
func (g *Gathering) AddPath(ctx context.Context, path, output string) error {
	if b, ok := g.bundleAt(g.project.Path(path)); ok {
		g.bundles = append(g.bundles, b)
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return g.addFolder(ctx, path, output)
	}
	return g.readFile(path, "")
}

// AddFlags takes the bundles that source flags name. Flags that name none, such as a release's, go to the one that has been added.
func (g *Gathering) AddFlags(given input.Flags) error {
	for _, bundler := range g.bundlers() {
		own := input.Flags{}
		for _, flag := range bundler.Flags() {
			for _, text := range given[flag.Name] {
				own[flag.Name] = append(own[flag.Name], g.absolute(flag, text)...)
			}
		}
		chief := bundler.Flags()[0].Name
		for _, path := range own[chief] {
			flags := maps.Clone(own)
			flags[chief] = []string{path}
			g.bundles = append(g.bundles, bundle{source: bundler, flags: flags, path: path})
		}
		if len(own) == 0 || len(own[chief]) > 0 {
			continue
		}
		if len(g.bundles) != 1 || g.bundles[0].source != bundler {
			return fmt.Errorf("--%s needs one --%s", slices.Sorted(maps.Keys(own))[0], chief)
		}
		maps.Copy(g.bundles[0].flags, own)
	}
	return nil
}

// absolute returns the paths that a flag's value names. Any other value, such as an address, stays as it is.
func (g *Gathering) absolute(flag input.Flag, text string) []string {
	for _, parts := range [][]string{{text}, strings.Split(text, ",")} {
		for i, part := range parts {
			parts[i] = g.project.Path(part)
		}
		if _, err := os.Stat(parts[0]); err == nil && flag.IsPath {
			return parts
		}
	}
	return []string{text}
}

func (g *Gathering) bundlers() (all []input.Bundler) {
	for _, s := range g.project.Sources {
		if bundler, ok := s.(input.Bundler); ok {
			all = append(all, bundler)
		}
	}
	return all
}

func (g *Gathering) bundleAt(path string) (bundle, bool) {
	if _, err := os.Stat(path); err != nil {
		return bundle{}, false
	}
	for _, bundler := range g.bundlers() {
		if flags := bundler.Bundle(filepath.Clean(path)); flags != nil {
			return bundle{source: bundler, flags: flags, path: flags[bundler.Flags()[0].Name][0]}, true
		}
	}
	return bundle{}, false
}

func (g *Gathering) readFile(path, folder string) error {
	file, err := source.Read(g.project.Path(path), filepath.ToSlash(path))
	if err != nil {
		return err
	}
	return g.addFile(file, folder)
}

func (g *Gathering) addFile(file *source.File, folder string) error {
	if sops.IsEncrypted(file.Text) {
		g.sealed = append(g.sealed, sealed{file, folder})
		return nil
	}
	in, err := FromFile(g.project.Lexicons, file)
	if err == nil {
		in.Folder = folder
		g.Inputs = append(g.Inputs, in)
	}
	return err
}

var importedExtensions = []string{".yaml", ".yml", ".json", ".template"}

func isToolFolder(name string) bool { return name == "node_modules" || strings.HasPrefix(name, ".") }

// addFolder takes the bundles below root that no other builds on, and the files that none of them uses.
// A file that cannot be imported is only a warning.
func (g *Gathering) addFolder(ctx context.Context, root, output string) error {
	var bundles []bundle
	var files []string
	folderOf := func(path string) string {
		rel, _ := filepath.Rel(root, filepath.Dir(path)) // it was found below root
		return filepath.ToSlash(rel)
	}
	err := filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && path != root && (isToolFolder(d.Name()) || g.project.Path(path) == output):
			return fs.SkipDir
		case d.IsDir():
			if b, ok := g.bundleAt(g.project.Path(path)); ok {
				b.folder = folderOf(path)
				bundles = append(bundles, b)
			}
		case slices.Contains(importedExtensions, strings.ToLower(filepath.Ext(path))) && !strings.HasPrefix(d.Name(), "."):
			files = append(files, path)
		}
		return nil
	})
	if err != nil {
		return err
	}

	used := g.addOutermost(ctx, bundles)
	earlier := len(g.Inputs)
	var unused []string
	for _, path := range files {
		real, _ := filepath.EvalSymlinks(g.project.Path(path)) // reading it reports a broken link
		isInBundle := slices.ContainsFunc(bundles, func(b bundle) bool { return input.Within(b.path, g.project.Path(path)) })
		switch {
		case used[real]:
		case isInBundle:
			unused = append(unused, filepath.ToSlash(path))
		default:
			if err := g.readFile(path, folderOf(path)); err != nil {
				g.warn("%s is not imported: %v", filepath.ToSlash(path), err)
			}
		}
	}
	g.Inputs = append(g.Inputs[:earlier], g.withoutRivals(g.Inputs[earlier:])...)
	if len(unused) > 0 {
		g.warn("not imported, because the chart or kustomization that they lie in does not read them: %s", phrase.Few(unused))
	}
	return ctx.Err()
}

// addOutermost builds each bundle to learn what it reads, and returns all of that. One that another reads is its base or its subchart.
func (g *Gathering) addOutermost(ctx context.Context, bundles []bundle) (used map[string]bool) {
	used = map[string]bool{}
	var outermost []bundle
	reads := make([][]string, len(bundles))
	for i, b := range bundles {
		options := project.Options{Lexicons: g.project.Lexicons, Sources: g.project.Sources, WorkDir: g.project.WorkDir, SourceFlags: b.flags, NoValidate: true}
		// The build of the finished import reports what fails here.
		if built, _ := project.Load(ctx, options); built != nil {
			reads[i] = built.FilesRead()
			for _, r := range built.Resources() {
				bundles[i].makes = append(bundles[i].makes, r.Name)
			}
		}
		for _, path := range reads[i] {
			used[path] = true
		}
	}
	for i, b := range bundles {
		real, _ := filepath.EvalSymlinks(b.path) // it was just walked
		own := slices.DeleteFunc(slices.Clone(reads[i]), func(path string) bool { return filepath.Dir(path) != real })
		buildsOnIt := func(other []string) bool {
			lacks := func(path string) bool { return !slices.Contains(other, path) }
			return len(own) > 0 && len(other) > len(reads[i]) && !slices.ContainsFunc(own, lacks)
		}
		if !slices.ContainsFunc(reads, buildsOnIt) {
			b.reads = reads[i]
			outermost = append(outermost, b)
		}
	}
	for len(outermost) > 0 {
		first := outermost[0]
		isApart := func(b bundle) bool {
			sharesBase := slices.ContainsFunc(b.reads, func(path string) bool { return slices.Contains(first.reads, path) })
			return b.path != first.path && (!sharesBase || filepath.Dir(b.path) != filepath.Dir(first.path))
		}
		g.addVariants(slices.DeleteFunc(slices.Clone(outermost), isApart))
		outermost = slices.DeleteFunc(outermost, func(b bundle) bool { return !isApart(b) })
	}
	return used
}

// addVariants takes overlays of one base that lie side by side. Those of different environments must not be built together.
func (g *Gathering) addVariants(variants []bundle) {
	var names []string
	for _, b := range variants {
		names = append(names, filepath.Base(b.path))
	}
	slices.Sort(names)
	known := g.project.KnownEnvironments()
	isMadeTwice := func(name string) bool { return slices.Contains(variants[len(variants)-1].makes, name) }
	areAlternatives := len(known) == 0 && slices.ContainsFunc(variants[0].makes, isMadeTwice)
	if len(names) > 1 && (areAlternatives || slices.Equal(names, known)) {
		if areAlternatives {
			g.warn("%s declare the same objects, so they are taken for environments: pick one with --env", strings.Join(names, ", "))
		}
		g.Environment = names[0]
		each := variants[0]
		each.path = filepath.Dir(each.path)
		each.folder = path.Dir(each.folder)
		each.isPerEnvironment = true
		g.bundles = append(g.bundles, each)
		return
	}
	if len(names) > 1 {
		g.warn("%s share a base, and the new source builds them all together; if they are environments, list them under environments in the config and import again",
			strings.Join(names, ", "))
	}
	g.bundles = append(g.bundles, variants...)
}
