package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// Keys of an entry of stacks that are no settings of a target.
const (
	stackName     = "name"
	stackFolder   = "src"
	stackProfiles = "profiles"
)

// Stacks returns options for each entry of the config's stacks. Without any, or
// if options name a folder below the source folder, it returns options alone.
func (p *Project) Stacks(options Options) ([]Options, source.Diagnostics) {
	stacks := p.Config.Get("stacks").Items()
	isWholeProject := p.Dir == p.Root || p.Dir == p.sourceDir()
	if len(stacks) == 0 || options.Unit != "" || !isWholeProject {
		return []Options{options}, nil
	}
	problems := p.checkStacks(stacks)
	if problems.Err() != nil {
		return nil, problems
	}
	options.Shared = p.Share()
	roots := make([]Options, len(stacks))
	for i, stack := range stacks {
		roots[i] = options
		roots[i].Dir = p.folderOf(stack)
		roots[i].Unit = stack.Get(stackName).Str()
		roots[i].Profile = slices.Concat(
			[]value.Field{value.F("stack", stack.Get(stackName))},
			stack.Without(stackName, stackFolder, stackProfiles).Fields(),
			stack.Get(stackProfiles, p.Environment).Fields())
	}
	return roots, problems
}

func (p *Project) sourceDir() string {
	return filepath.Join(p.Root, filepath.FromSlash(p.Config.Get("sourceDir").Str()))
}

// folderOf returns the real path of a stack's source, or "" if there is no such folder.
func (p *Project) folderOf(stack value.Value) string {
	dir, err := realPath(filepath.Join(p.Root, filepath.FromSlash(stack.Get(stackFolder).Str())))
	if err != nil || !isFolder(dir) {
		return ""
	}
	return dir
}

func (p *Project) checkStacks(stacks []value.Value) (problems source.Diagnostics) {
	named := map[string]bool{}
	for _, stack := range stacks {
		name := stack.Get(stackName)
		folder := stack.Get(stackFolder)
		switch {
		case name.Str() == "" || folder.Str() == "":
			problems.Errorf(stack.Span(), "an entry of stacks needs a name and a src, both strings")
			continue
		case named[name.Str()]:
			problems.Errorf(name.Span(), "two stacks are named %s", name.Str())
		case p.folderOf(stack) == "" || !within(p.Repository, p.folderOf(stack)):
			problems.Errorf(folder.Span(), "the src of stack %s is no folder of the project's repository", name.Str())
		}
		named[name.Str()] = true
		problems = append(problems, p.checkSettings(name.Str(), stack.Without(stackName, stackFolder, stackProfiles))...)
		known := p.Config.Environments()
		for _, profile := range stack.Get(stackProfiles).Fields() {
			if len(known) > 0 && !slices.Contains(known, profile.Key) {
				problems.Errorf(profile.Span(), "stack %s has a profile for %s, which is no environment", name.Str(), profile.Key).
					WithHint(source.DidYouMean(profile.Key, slices.Values(known)))
			}
			problems = append(problems, p.checkSettings(name.Str(), profile.Value)...)
		}
	}
	return problems
}

// checkSettings names what would be passed over, and so send a stack to the environment's usual target.
func (p *Project) checkSettings(stack string, settings value.Value) (problems source.Diagnostics) {
	var keys, known []string
	for _, lex := range p.Lexicons {
		binding := lexicon.BindingOf(lex)
		keys = append(keys, binding.Keys...)
		known = slices.Concat(known, binding.Keys, binding.Others)
	}
	if settings.Object() == nil {
		problems.Errorf(settings.Span(), "a profile of stack %s must be an object", stack)
	}
	for _, f := range settings.Fields() {
		switch {
		case f.Key == "description", strings.HasPrefix(f.Key, "_"): // comments
		case !slices.Contains(known, f.Key):
			problems.Warningf(f.Span(), "stack %s has no setting %s, so it is passed over", stack, f.Key).
				WithHint(cmp.Or(source.DidYouMean(f.Key, slices.Values(known)), "it takes those of a profile, such as region, profile, context and resourceGroup"))
		case slices.Contains(keys, f.Key) && !f.Value.Nullish() && f.Value.Str() == "":
			problems.Errorf(f.Value.Span(), "%s of stack %s must be a string that is not empty", f.Key, stack)
		}
	}
	return problems
}

// Binds reports whether [Options.Profile] has a say in which target a lexicon gets.
func (p *Project) Binds(lex lexicon.Lexicon) bool {
	return slices.ContainsFunc(p.Profile, func(f value.Field) bool { return slices.Contains(lexicon.BindingOf(lex).Keys, f.Key) })
}

// boundConfig returns the config with [Options.Profile] laid over each lexicon's profile for the environment.
func (p *Project) boundConfig() value.Value {
	if len(p.Profile) == 0 {
		return p.Config.Value
	}
	config := value.Record(p.Config.Clone().Fields()...)
	for _, lex := range p.Lexicons {
		binding := lexicon.BindingOf(lex)
		for _, setting := range p.Profile {
			path := value.Keys(lex.Name(), "profiles", p.Environment, setting.Key)
			isItsOwn := slices.Contains(binding.Keys, setting.Key) || slices.Contains(binding.Others, setting.Key)
			switch {
			case setting.Value.Nullish() || !isItsOwn:
			case setting.Value.Object() != nil:
				// Parameters join those of the profile.
				for _, f := range setting.Value.Fields() {
					config.Put(path.Key(f.Key), f.Value)
				}
			default:
				config.Put(path, setting.Value)
			}
		}
	}
	return config
}

// Unstacked returns a file of the source folder that lies in no stack and yet declares
// resources of a lexicon, or "". A command that honours stacks deploys nothing from it.
func (p *Project) Unstacked(lexiconName string) string {
	options := p.Again()
	options.Dir = ""
	whole, err := Open(options)
	if err != nil {
		return ""
	}
	files, _ := whole.Discover(whole.Dir) // without a source folder there is nothing outside the stacks
	entities, _ := whole.collect(whole.Dir, files)
	for _, e := range entities {
		isStacked := slices.ContainsFunc(e.Instance.Entities, func(name *entity.Entity) bool { return whole.stacksAround(name.File) != nil })
		if e.Lexicon == lexiconName && !isStacked {
			return whole.Name(e.File)
		}
	}
	return ""
}

// stacksAround returns the entries of stacks in whose folder a file lies.
func (p *Project) stacksAround(path string) (around []value.Value) {
	for _, stack := range p.Config.Get("stacks").Items() {
		if dir := p.folderOf(stack); dir != "" && within(dir, path) {
			around = append(around, stack)
		}
	}
	return around
}
