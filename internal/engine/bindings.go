package engine

import (
	"slices"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
)

// Where the config binds no target, a command falls back on the shell's: the current context, the
// usual account. So a binding that is misspelt would send prod wherever the shell happens to point.

const profilesKey = "profiles"

// checkBindings refuses a config whose choice of a target, or of where to search, would be passed over.
func checkBindings(p *project.Project, used []*lexicon.Output, warn func(source.Diagnostics)) error {
	var problems source.Diagnostics
	for _, l := range p.Lexicons {
		bindable, ok := l.(lexicon.Bindable)
		_, isFallback := l.(lexicon.Fallback)
		isUsed := slices.ContainsFunc(used, func(o *lexicon.Output) bool { return o.Lexicon == l.Name() })
		isReached := isUsed || (isFallback && len(used) == 0)
		if ok && isReached {
			problems = append(problems, checkBinding(p, l.Name(), bindable.Binding())...)
		}
	}
	if err := problems.Err(); err != nil {
		return err
	}
	warn(problems)
	return nil
}

func checkBinding(p *project.Project, name string, binding lexicon.Binding) (problems source.Diagnostics) {
	for _, f := range p.Config.Fields() {
		isAlias := strings.EqualFold(f.Key, name) || slices.Contains(binding.Aliases, strings.ToLower(f.Key))
		if f.Key != name && isAlias && f.Value.Get(profilesKey).Defined() {
			problems.Errorf(f.Span(), "the config has no section %s, so its profiles would be passed over: write %s", f.Key, name)
		}
	}
	section := p.Config.Get(name)
	for _, f := range section.Fields() {
		switch meant := misspelt(f.Key, append([]string{profilesKey}, binding.Sections...)); {
		case meant != "":
			problems.Errorf(f.Span(), "%s.%s is no setting: write %s", name, f.Key, meant)
		case slices.Contains(binding.Keys, f.Key), f.Key == p.Environment:
			problems.Errorf(f.Span(), "%s.%s would be passed over: a target is picked under %s.profiles.<env>", name, f.Key, name)
		}
		for _, inner := range f.Value.Fields() {
			if meant := misspelt(f.Key+"."+inner.Key, binding.Sections); meant != "" {
				problems.Errorf(inner.Span(), "%s.%s.%s is no setting: write %s", name, f.Key, inner.Key, meant)
			}
		}
	}

	profiles := section.Get(profilesKey)
	if !profiles.Nullish() && profiles.Object() == nil {
		problems.Errorf(profiles.Span(), "%s.profiles must be an object with a profile for each environment", name)
	}
	own := profiles.Get(p.Environment)
	listed := p.Config.Environments()
	for _, f := range profiles.Fields() {
		isUnlisted := len(listed) > 0 && !slices.Contains(listed, f.Key)
		switch {
		case p.Environment == "" || f.Key == p.Environment:
		case isUnlisted && own.Defined():
			problems.Warningf(f.Span(), "%s.profiles.%s is for no environment: the config lists %s", name, f.Key, strings.Join(listed, ", "))
		case isUnlisted:
			problems.Errorf(f.Span(), "%s.profiles.%s is for no environment, and %s has no profile: the config lists %s", name, f.Key, p.Environment, strings.Join(listed, ", "))
		case len(listed) == 0 && !own.Defined() && misspelt(p.Environment, []string{f.Key}) != "":
			problems.Errorf(f.Span(), "the environment %s has no profile, and %s.profiles has one for %s", p.Environment, name, f.Key).
				WithHint("correct one of the names or, if both are environments, list them under environments")
		}
	}
	return append(problems, checkProfile(name+".profiles."+p.Environment, own, binding)...)
}

func checkProfile(name string, profile value.Value, binding lexicon.Binding) (problems source.Diagnostics) {
	if !profile.Nullish() && profile.Object() == nil {
		problems.Errorf(profile.Span(), "%s must be an object, such as { %s: %s }", name, binding.Keys[0], profile.JSON())
	}
	known := slices.Concat(binding.Keys, binding.Others)
	picksTarget := profile.Get(binding.Keys[0]).Defined()
	for _, f := range profile.Fields() {
		switch meant := misspelt(f.Key, known); {
		case slices.Contains(binding.Keys, f.Key) && !f.Value.Nullish() && f.Value.Str() == "":
			problems.Errorf(f.Value.Span(), "%s.%s must be a string that is not empty", name, f.Key)
		case slices.Contains(known, f.Key):
		case meant != "":
			problems.Errorf(f.Span(), "%s.%s is no setting: write %s", name, f.Key, meant)
		case picksTarget:
			problems.Warningf(f.Span(), "%s.%s is no setting, and is passed over", name, f.Key)
		default:
			problems.Errorf(f.Span(), "%s.%s is no setting: a profile has %s", name, f.Key, strings.Join(known, ", "))
		}
	}
	return problems
}

// misspelt returns the known name that given is a slip for, or "". Names that differ in a number, as dev1 and dev2, are two names.
func misspelt(given string, known []string) string {
	if slices.Contains(known, given) {
		return ""
	}
	digits := func(name string) string {
		return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsDigit(r) }), "")
	}
	for _, name := range known {
		if digits(given) == digits(name) && isOneSlipApart(strings.ToLower(given), strings.ToLower(name)) {
			return name
		}
	}
	return ""
}

// isOneSlipApart reports whether a and b are equal but for one letter that is added or changed, or two that are swapped.
func isOneSlipApart(a, b string) bool {
	const shortest = 3 // eu and us, or qa and ua, are no slips
	if a != b && min(len(a), len(b)) < shortest {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	isSwap := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return isSwap || max(len(a), len(b)) <= 1
}
