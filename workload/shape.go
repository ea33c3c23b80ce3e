package workload

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
)

const (
	maxNameBytes     = 63
	maxPortNameBytes = 15
	maxReplicas      = 100

	labelRule = "may hold only a-z, 0-9 and -, and must not be empty, or start or end with -"
)

type checker struct {
	*Document
	Report
	layer Layer
}

func (c *checker) errorIf(broken bool, path []any, format string, args ...any) bool {
	if broken {
		c.Errors = append(c.Errors, c.problem(c.layer, path, format, args...))
	}
	return broken
}

func (c *checker) warnIf(doubtful bool, path []any, format string, args ...any) {
	if doubtful {
		c.Warnings = append(c.Warnings, c.problem(c.layer, path, format, args...))
	}
}

// Shape checks the rules that need no I/O. The report starts with the warnings of [Parse].
func (d *Document) Shape() Report {
	c := &checker{Document: d, Report: Report{Warnings: slices.Clone(d.warnings)}, layer: LayerShape}
	if d.Container != nil {
		c.names(d.Container)
		c.ports(d.Container)
		c.running(d.Container)
	}
	if d.StaticAssets != nil {
		c.assets(d.StaticAssets)
	}
	return c.Report
}

func isLabel(text string) bool {
	return madeOf(text, "abcdefghijklmnopqrstuvwxyz0123456789-") && strings.Trim(text, "-") == text
}

// madeOf reports whether text has characters, all of them in alphabet.
func madeOf(text, alphabet string) bool { return text != "" && strings.Trim(text, alphabet) == "" }

func isDottedLabels(text string) bool {
	return !slices.ContainsFunc(strings.Split(text, "."), func(part string) bool { return !isLabel(part) })
}

// name reports the first of two faults, its length or its spelling, and whether there is one.
func (c *checker) name(path []any, text string, limit int, valid bool, rule string) bool {
	return c.errorIf(len(text) > limit, path, "is %d bytes long, and the most is %d", len(text), limit) ||
		c.errorIf(!valid, path, "%q %s", text, rule)
}

func (c *checker) names(s *Spec) {
	c.name(field("name"), s.Name, maxNameBytes, isLabel(s.Name), labelRule)
	identity := s.Expose.Mesh.Identity
	c.name(field("expose", "mesh", "identity"), identity, maxNameBytes,
		isDottedLabels(identity), "is not valid: each part between dots "+labelRule)
	if operator := s.Expose.Operator; operator != nil {
		name, prefixed := strings.CutPrefix(operator.TailscaleTag, "tag:")
		c.name(field("expose", "operator", "tailscale_tag"), operator.TailscaleTag, maxNameBytes,
			prefixed && isLabel(name), `must be "tag:" and a name that `+labelRule)
	}
	c.errorIf(s.Replicas > maxReplicas, field("replicas"), "is %d, and the most is %d", s.Replicas, maxReplicas)
	c.errorIf(s.Image.Tag == "", field("image", "tag"), "must not be empty, even with a digest")
	knownTier := slices.Contains([]string{"public", "tenant", "private", InfraTier}, s.Tier)
	c.warnIf(!knownTier, field("tier"), "%q is not public, tenant, private or infra", s.Tier)
	for i, v := range s.Volumes {
		c.errorIf(v.Bind != nil && s.Tier != InfraTier, field("volumes", i, "source"), "a bind mount is allowed only in the tier infra")
	}
}

func (c *checker) ports(s *Spec) {
	names := map[string]bool{}
	numbers := map[uint16]bool{}
	for i, p := range s.Expose.Mesh.Ports {
		path := field("expose", "mesh", "ports", i)
		broken := c.errorIf(p.Name == nil && p.Number == nil, path, "needs a name or a number")
		if p.Name != nil {
			broken = c.name(path, *p.Name, maxPortNameBytes, isLabel(*p.Name), labelRule) ||
				c.errorIf(names[*p.Name], path, "repeats the name %q", *p.Name)
			names[*p.Name] = true
		}
		if p.Number != nil {
			c.errorIf(!broken && numbers[*p.Number], path, "repeats the number %d", *p.Number)
			numbers[*p.Number] = true
		} else if p.Name != nil {
			c.warnIf(true, path, "has no number; only native execution allocates one, as PORT_%s",
				strings.ToUpper(strings.ReplaceAll(*p.Name, "-", "_")))
		}
	}
	public := s.Expose.Public
	if public != nil && !numbers[public.Port] {
		c.errorIf(true, field("expose", "public", "port"), "is not among the numbers of expose.mesh.ports")
		// The format's path for this rule ends with the number.
		c.Errors[len(c.Errors)-1].Path += fmt.Sprintf(" (%d)", public.Port)
	}
}

func isVariableName(text string) bool {
	return madeOf(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") && !unicode.IsDigit(rune(text[0]))
}

func (c *checker) running(s *Spec) {
	// The format's path for a secret's target leaves out the choice that the file has to write.
	target := func(broken bool, i int, choice, key, message string) {
		if c.errorIf(broken, field("secrets", i, "target", choice, key), "%s", message) {
			c.Errors[len(c.Errors)-1].Path = fmt.Sprintf("secrets[%d].target.%s", i, key)
		}
	}
	for i, secret := range s.Secrets {
		target(secret.File != nil && !strings.HasPrefix(secret.File.Path, "/"), i, "file", "path", "must be an absolute path")
		target(secret.EnvVar != nil && !isVariableName(*secret.EnvVar), i, "env_var", "name",
			"may hold only A-Z, 0-9 and _, and must not be empty or start with a digit")
	}
	c.warnIf(s.RestartPolicy.When == RestartNever && s.Annotations[AnnotationForge] != "true", field("restart_policy"),
		`"never" leaves the workload down after a crash; the annotation %s = "true" says that this is meant`, AnnotationForge)
	if h := s.Healthcheck; h != nil {
		grace := s.StopPolicy.GracePeriod
		least := grace + min(grace, math.MaxUint64-grace) // twice, without overflow
		c.warnIf(h.InitialDelay < least, field("healthcheck", "initial_delay"),
			"is below %d ms, which is twice stop_policy.grace_period", least)
	}
}

func (c *checker) assets(s *StaticAssets) {
	filenames := map[string]bool{}
	for i, a := range s.Assets {
		filenames[a.Filename] = true
		c.errorIf((a.Source == nil) == (a.Derive == nil), field("asset", i, "source"), "give exactly one of source and derive")
	}
	for _, alias := range slices.Sorted(maps.Keys(s.Aliases)) {
		if c.errorIf(!filenames[s.Aliases[alias]], field("aliases", alias), "%q is no asset's filename", s.Aliases[alias]) {
			c.Errors[len(c.Errors)-1].Path = "aliases[" + alias + "]"
		}
	}
}
