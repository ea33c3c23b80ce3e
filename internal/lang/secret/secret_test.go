package secret_test

import (
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

func TestSecretsAreFoundByText(t *testing.T) {
	var s secret.Set
	s.Add(value.Of([]any{"pass", "password-one", "password-one-more", "two\nlines here", "abc"}))
	for message, want := range map[string]string{
		"a password-one-more b password-one": "a (secret) b (secret)",
		`quoted "two\nlines here"`:           `quoted "(secret)"`,
		"encoded cGFzc3dvcmQtb25l":           "encoded (secret)",
		"short pass, shorter abc":            "short (secret), shorter abc",
	} {
		if got := s.Redact(message); got != want {
			t.Errorf("Redact(%q) = %q, want %q", message, got, want)
		}
	}
	if !s.Holds(value.String("db://u:password-one@host")) || s.Holds(value.String("a passage of text")) {
		t.Error("a value holds a secret exactly if it contains one of 8 bytes or more")
	}
}
