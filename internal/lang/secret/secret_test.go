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
