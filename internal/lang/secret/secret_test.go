package secret_test

import (
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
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

func TestWhatIsGuessedToBeASecret(t *testing.T) {
	for body, want := range map[string]bool{
		`{"env":[{"name":"DB_PASSWORD","value":"hunter22"}]}`:                  true,
		`{"env":[{"name":"DB_PASSWORD","value":"$(FROM_ELSEWHERE)"}]}`:         false,
		`{"env":[{"name":"REQUIRE_TOKEN","value":"true"}]}`:                    false,
		`{"env":[{"name":"PASSWORD_FILE","value":"/run/secrets/db"}]}`:         false,
		`{"env":[{"name":"BYPASS","value":"cache"}]}`:                          false,
		`{"data":{"url":"postgres://app:hunter22@db/shop"}}`:                   true,
		`{"data":{"url":"postgres://app@db/shop"}}`:                            false,
		`{"data":{"app.conf":"port = 80\npassword = hunter22\n"}}`:             true,
		`{"data":{"app.conf":"port = 80\n# password = hunter22\n"}}`:           false,
		`{"data":{"redis.conf":"port 6379\nrequirepass hunter22\n"}}`:          true,
		`{"data":{"redis.conf":"# masterauth hunter22\n"}}`:                    false,
		`{"args":["--requirepass","hunter22"]}`:                                true,
		`{"args":["redis-server --masterauth hunter22"]}`:                      true,
		`{"args":["--requirepass","$(PASSWORD)"]}`:                             false,
		`{"args":["--api-key","hunter22"]}`:                                    true,
		`{"args":["--api-key","--verbose"]}`:                                   false,
		`{"volumes":[{"secret":"db-credentials"}]}`:                            false,
		`{"labels":{"token":"hunter22"}}`:                                      false,
		`{"Environment":{"Variables":{"SIGNING_KEY":"a1b2c3d4"}}}`:             true,
		`{"connection":"Server=db;User Id=app;Password=hunter22;Encrypt=yes"}`: true,
	} {
		v, err := value.DecodeJSON([]byte(body))
		if err != nil {
			t.Fatal(err)
		}
		got := false
		secret.Suspects(v, func(string, value.Value) { got = true })
		if got != want {
			t.Errorf("%s: got %v", body, got)
		}
	}
}

func TestLikelySecretsAreMaskedWithinEachSpan(t *testing.T) {
	const line = `f({ name: "db", password: "hunter2" });` + "\n"
	first := &source.File{Name: "a.ts", Text: strings.Repeat(line, 3)}
	second := &source.File{Name: "b.ts", Text: line}
	lineOf := func(file *source.File, n int) source.Span { return file.Span(n*len(line), (n+1)*len(line)) }
	secret.MaskLikely(lineOf(first, 0), source.Span{}, lineOf(second, 0), lineOf(first, 2))
	for span, isMasked := range map[source.Span]bool{lineOf(first, 0): true, lineOf(first, 1): false, lineOf(first, 2): true, lineOf(second, 0): true} {
		if shown := span.Shown(); strings.Contains(shown, "hunter2") == isMasked || !strings.Contains(shown, `"db"`) {
			t.Errorf("%s at %d reads %s", span.File.Name, span.Start, shown)
		}
	}
}
