// Package durable runs Ops on Temporal, as one generic workflow.
//
// A workflow's input is an Op's outline. The arguments of its steps, build
// parameters and what commands print never reach the server: a worker reads the
// Op from its own checkout, and refuses a step whose fingerprint differs.
package durable

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/project"
)

const dialTimeout = 15 * time.Second

// A Profile says how to reach Temporal.
type Profile struct {
	settings value.Value
	project  *project.Project
	// params lets a run find a worker that was given the same build parameters, without sending them.
	params string
}

// SelectProfile returns the named profile, else the environment's, the default, "local" or the only one.
func SelectProfile(p *project.Project, name string) (*Profile, error) {
	config := p.Config.Get("temporal")
	profiles := config.Get("profiles")
	names := slices.Collect(profiles.Object().Keys())
	if name == "" && p.Env != "" && slices.Contains(names, p.Env) {
		name = p.Env
	}
	name = cmp.Or(name, config.Get("defaultProfile").Str())
	for _, usual := range []string{p.Environment, "local"} {
		if name == "" && slices.Contains(names, usual) {
			name = usual
		}
	}
	switch {
	case name == "" && len(names) == 1:
		name = names[0]
	case name == "" && len(names) > 1:
		return nil, fmt.Errorf("temporal.profiles has %s: choose with --profile or temporal.defaultProfile", strings.Join(names, ", "))
	case name != "" && !slices.Contains(names, name):
		return nil, source.Errorf(profiles.Span(), "temporal.profiles in the config has no profile %q", name).WithHint(source.DidYouMean(name, slices.Values(names)))
	}
	profile := &Profile{settings: profiles.Get(name), project: p}
	p.Secrets.Add(profile.settings.Get("apiKey"))
	known := []string{"address", "namespace", "taskQueue", "tls", "apiKey"}
	for _, f := range profile.settings.Fields() {
		if hint := source.DidYouMean(f.Key, slices.Values(known)); hint != "" && !slices.Contains(known, f.Key) {
			return nil, source.Errorf(f.Span(), "temporal.profiles.%s has no setting %s", name, f.Key).WithHint(hint)
		}
	}
	var err error
	profile.params, err = op.HashParams(p)
	return profile, err
}

func (p *Profile) setting(key, variable string) string {
	return cmp.Or(p.settings.Get(key).Str(), os.Getenv(variable))
}

func (p *Profile) namespace(o *op.Op) string {
	return cmp.Or(o.Namespace, p.setting("namespace", "TEMPORAL_NAMESPACE"), client.DefaultNamespace)
}

func (p *Profile) queue(o *op.Op) string {
	return cmp.Or(o.TaskQueue, p.settings.Get("taskQueue").Str(), o.Name)
}

func (p *Profile) dial(ctx context.Context, namespace string) (client.Client, error) {
	options := client.Options{
		HostPort: cmp.Or(p.setting("address", "TEMPORAL_ADDRESS"), client.DefaultHostPort), Namespace: namespace,
		Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
	}
	key := p.setting("apiKey", "TEMPORAL_API_KEY")
	if variable := p.settings.Get("apiKey", "env").Str(); variable != "" {
		if key = os.Getenv(variable); key == "" {
			return nil, fmt.Errorf("the Temporal profile takes its API key from %s, which is not set", variable)
		}
	}
	if key != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(key)
	}
	var err error
	if settings := p.settings.Get("tls"); settings.True() || settings.Object() != nil {
		if options.ConnectionOptions.TLS, err = p.tls(settings); err != nil {
			return nil, fmt.Errorf("tls of the Temporal profile: %w", err)
		}
	} else if settings.Kind() == value.KindBool {
		options.ConnectionOptions.TLSDisabled = true
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, source.Errorf(source.Span{}, "cannot reach Temporal at %s: %v", options.HostPort, err).
			WithHint("set temporal.profiles.<name>.address in the config, or TEMPORAL_ADDRESS")
	}
	return c, nil
}

func (p *Profile) tls(settings value.Value) (*tls.Config, error) {
	path := func(key string) string {
		name := filepath.FromSlash(settings.Get(key).Str())
		if name == "" || filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(p.project.Root, name)
	}
	config := &tls.Config{ServerName: settings.Get("serverNameOverride").Str(), MinVersion: tls.VersionTLS12}
	if ca := path("caPath"); ca != "" {
		pem, err := os.ReadFile(ca)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no certificate", ca)
		}
	}
	if path("certPath")+path("keyPath") != "" {
		pair, err := tls.LoadX509KeyPair(path("certPath"), path("keyPath"))
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
