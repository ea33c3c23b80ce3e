package helm

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input/helm/trace"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/imageref"
)

// imageGuesses covers the changes to an image in which a part comes or goes, so that the pieces
// of the old text are no guide: a tag takes the place of a digest, or loses a suffix.
func (s *search) imageGuesses(pieces []trace.Piece, old, now imageref.Parts) (guesses []guess) {
	var groups, switches []value.Path
	for _, piece := range slices.Backward(pieces) {
		for _, key := range s.keysOf(piece) {
			if s.effective.At(key).True() {
				switches = append(switches, key)
			}
			if group := key[:len(key)-1]; len(group) > 0 && !slices.ContainsFunc(groups, group.SamePlace) {
				groups = append(groups, group)
			}
		}
	}
	for _, group := range groups {
		// Some charts write the name of the algorithm themselves.
		for _, digest := range []string{now.Digest, strings.TrimPrefix(now.Digest, "sha256:")} {
			g := s.imageName(group, old.Name, now.Name)
			if now.Tag != "" {
				g = append(g, s.assign(group.Key("tag"), value.String(now.Tag))...)
			}
			for _, name := range []string{"digest", "sha"} {
				if key := group.Key(name); s.effective.At(key).Defined() && now.Digest != old.Digest {
					g = append(g, s.assign(key, value.String(digest))...)
					break
				}
			}
			guesses = append(guesses, g)
			for _, key := range switches {
				guesses = append(guesses, append(slices.Clip(g), assignment{key, value.Bool(false)}))
			}
		}
	}
	return guesses
}

func (s *search) imageName(group value.Path, old, now string) guess {
	if old == now {
		return nil
	}
	registry, repository, hasRegistry := strings.Cut(now, "/")
	if !hasRegistry || !s.effective.At(group.Key("registry")).Defined() {
		return s.assign(group.Key("repository"), value.String(now))
	}
	return slices.Concat(s.assign(group.Key("registry"), value.String(registry)), s.assign(group.Key("repository"), value.String(repository)))
}
