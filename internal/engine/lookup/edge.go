package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/bounded"
	"github.com/cantor-iac/cantor/workload"
)

const (
	cloudflareAPI = "https://api.cloudflare.com/client/v4"
	tailscaleAPI  = "https://api.tailscale.com/api/v2"
	maxZonePages  = 1000
)

// settings are the environment's profile, then the config's workload section. The first to have a key wins.
type settings [2]value.Value

func (s settings) get(keys ...string) value.Value {
	if v := s[0].Get(keys...); v.Defined() {
		return v
	}
	return s[1].Get(keys...)
}

// texts reads a list in the config. Anything else would read as an empty one, and so as a no.
func texts(listed value.Value, key string) ([]string, error) {
	if listed.Kind() != value.KindArray || len(listed.Strings()) != len(listed.Items()) {
		return nil, fmt.Errorf("workload.%s in the config must be a list of strings", key)
	}
	return listed.Strings(), nil
}

func (s settings) zones(ctx context.Context) (zones []string, err error) {
	if listed := s.get("zones"); listed.Defined() {
		return texts(listed, "zones")
	}
	token := os.Getenv("CLOUDFLARE_API_TOKEN")
	if token == "" {
		return nil, fmt.Errorf("zones are %w: set CLOUDFLARE_API_TOKEN, or list them under workload.zones in the config", workload.ErrNotConfigured)
	}
	endpoint := cmp.Or(s.get("cloudflare", "endpoint").Str(), cloudflareAPI)
	for page := 1; page <= maxZonePages; page++ {
		answer, err := getJSON(ctx, endpoint, fmt.Sprint("/zones?per_page=50&page=", page), token)
		if err != nil {
			return nil, err
		}
		if !answer.Get("success").True() {
			return nil, errors.New("the list of zones from Cloudflare reports no success")
		}
		for _, zone := range answer.Get("result").Items() {
			zones = append(zones, zone.Get("name").Str())
		}
		if page >= int(answer.Get("result_info", "total_pages").Num()) {
			return zones, nil
		}
	}
	return nil, fmt.Errorf("the list of zones from Cloudflare has more than %d pages", maxZonePages)
}

func (s settings) tags(ctx context.Context) ([]string, error) {
	if listed := s.get("tailscaleTags"); listed.Defined() {
		return texts(listed, "tailscaleTags")
	}
	key := os.Getenv("TAILSCALE_API_KEY")
	if key == "" {
		return nil, fmt.Errorf("tags are %w: set TAILSCALE_API_KEY, or list them under workload.tailscaleTags in the config", workload.ErrNotConfigured)
	}
	// A dash stands for the tailnet of the key.
	tailnet := url.PathEscape(cmp.Or(s.get("tailscale", "tailnet").Str(), "-"))
	policy, err := getJSON(ctx, cmp.Or(s.get("tailscale", "endpoint").Str(), tailscaleAPI), "/tailnet/"+tailnet+"/acl", key)
	var tags []string
	for _, section := range policy.Fields() {
		if strings.EqualFold(section.Key, "tagOwners") {
			tags = slices.AppendSeq(tags, section.Value.Object().Keys())
		}
	}
	return tags, err
}

func getJSON(ctx context.Context, endpoint, path, token string) (value.Value, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(endpoint, "/")+path, nil)
	if err != nil {
		return value.Value{}, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Accept", "application/json")
	response, err := (&bounded.Client{Sender: http.DefaultClient, Usual: timeout}).Do(request)
	if bounded.Passed(err) != nil {
		return value.Value{}, fmt.Errorf("%s: %w", request.URL.Host, err)
	}
	if err != nil {
		return value.Value{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return value.Value{}, fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return value.Value{}, err
	}
	return value.DecodeJSON(body)
}
