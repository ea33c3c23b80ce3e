package stack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// FindMerged implements [lexicon.MergeFinder]. The merged stack is the environment's
// own, if it is marked as ours and holds something that another stack now declares.
func FindMerged(ctx context.Context, whole *lexicon.Context, parts []*lexicon.Request) (string, error) {
	b, err := bind(whole)
	if err != nil {
		return "", nil //nolint:nilerr // each stack's own plan reports it
	}
	c, err := connect(ctx, b)
	if err != nil {
		return "", nil //nolint:nilerr // with no region or credentials of its own, the environment has deployed nothing
	}
	unknown := func(err error) error {
		return fmt.Errorf("whether these stacks are already deployed as one, called %s, is not known: %s", b.stack, describe(err))
	}
	found, err := c.describeStack(ctx, b.stack)
	if err != nil {
		return "", unknown(err)
	}
	if found == nil {
		return "", nil
	}
	tags := (&deployed{Stack: *found}).tags()
	if !marksOf(tags).Managed || otherOwner(whole.Owner, tags) != "" {
		return "", nil
	}
	doc, err := c.readTemplate(ctx, found)
	if err != nil {
		return "", unknown(err)
	}
	// One of the stacks may be that very stack.
	var own, others []*template.Member
	for _, part := range parts {
		bound, _ := bind(part.Context) // likewise
		isSame := bound.stack == b.stack && bound.profile == b.profile && cmp.Or(bound.region, c.config.Region) == c.config.Region
		for _, r := range part.Output.Resources {
			if isSame {
				own = append(own, r.Info.(*template.Member))
			} else {
				others = append(others, r.Info.(*template.Member))
			}
		}
	}
	for _, f := range doc.Get("Resources").Fields() {
		isOwn := slices.ContainsFunc(own, func(m *template.Member) bool { return m.Path == f.Key })
		// A name that two folders use got its folder's as a prefix.
		isElsewhere := slices.ContainsFunc(others, func(m *template.Member) bool {
			return strings.HasSuffix(f.Key, m.Path) && f.Value.Get("Type").Str() == m.Type
		})
		if isElsewhere && !isOwn {
			return fmt.Sprintf("stack %[1]s in %[2]s holds %[3]s: an earlier cantor has merged the config's stacks into it, so nothing is changed. "+
				"To keep it, remove stacks from the config. To move from it: without stacks in the config, give its resources DeletionPolicy Retain, "+
				"apply, and destroy; then put stacks back and apply with --take-over", b.stack, c.config.Region, f.Key), nil
		}
	}
	return "", nil
}
