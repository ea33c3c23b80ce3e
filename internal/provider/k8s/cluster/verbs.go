package cluster

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

const (
	// concurrency is how many requests [Each] keeps in flight.
	concurrency = 32
	pageSize    = "1000"
	// pagedAttempts is how often a list whose page token expires is begun before it is read in one piece.
	pagedAttempts = 2

	acceptMetadata = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
)

// Each calls f for every item, several at a time, starting them in order.
func Each[T any](items []T, f func(i int, item T)) { bounded.Each(items, concurrency, f) }

// Path returns the path of an object or, without a name, of a collection.
func (r *Resource) Path(namespace, name string) string {
	path := Prefix(r.APIVersion)
	if r.Namespaced && namespace != "" {
		path += "/namespaces/" + url.PathEscape(namespace)
	}
	path += "/" + r.Plural
	if name != "" {
		path += "/" + url.PathEscape(name)
	}
	return path
}

// Get reads an object. It is undefined if it does not exist.
func (c *Client) Get(ctx context.Context, r *Resource, namespace, name string) (value.Value, error) {
	o, err := c.Do(ctx, Request{Path: r.Path(namespace, name)})
	if IsNotFound(err) {
		return value.Value{}, nil
	}
	if err == nil && object.Meta(o, "name") != name {
		return value.Value{}, fmt.Errorf("read %s %s: the answer is not that object", r.Kind, name)
	}
	return o, err
}

// ListOptions narrow a list.
type ListOptions struct {
	Namespace    string // all if empty
	Selector     string // of labels; aggregated servers may ignore it
	MetadataOnly bool
	// MayLag lets the server answer from its cache, without reading its storage. Nothing may be written or deleted on the word of such a list.
	MayLag bool
}

// List reads every page of a collection. Each object has its apiVersion and kind.
func (c *Client) List(ctx context.Context, r *Resource, options ListOptions) ([]value.Value, error) {
	request := Request{Path: r.Path(options.Namespace, ""), Query: url.Values{"limit": {pageSize}}}
	if options.Selector != "" {
		request.Query.Set("labelSelector", options.Selector)
	}
	if options.MetadataOnly {
		request.Accept = acceptMetadata
	}
	for begun := 0; ; begun++ {
		if options.MayLag {
			request.Query.Set("resourceVersion", "0")
		}
		if begun == pagedAttempts {
			request.Query.Del("limit")
		}
		if objects, err := c.listPages(ctx, r, request); Status(err).Code != http.StatusGone || begun == pagedAttempts {
			return objects, err
		}
	}
}

func (c *Client) listPages(ctx context.Context, r *Resource, request Request) (objects []value.Value, err error) {
	apiVersion := value.String(r.APIVersion)
	kind := value.String(r.Kind)
	err = bounded.Pages(func(token string) (string, error) {
		if request.Query.Del("continue"); token != "" {
			request.Query.Set("continue", token)
			request.Query.Del("resourceVersion") // the token holds it
		}
		page, err := c.Do(ctx, request)
		if err != nil {
			return "", err
		}
		if !page.Get("items").Defined() {
			return "", fmt.Errorf("list %s: the answer is not a list", r.Plural)
		}
		for _, item := range page.Get("items").Items() {
			if o := item.Object(); o != nil {
				o.Set("apiVersion", apiVersion)
				o.Set("kind", kind)
				objects = append(objects, item)
			}
		}
		return object.Meta(page, "continue"), nil
	})
	if err != nil {
		return nil, err
	}
	return objects, nil
}

// WriteOptions say who writes, and how.
type WriteOptions struct {
	Manager string
	Force   bool // take contested fields in an apply
	DryRun  bool
}

func (w WriteOptions) query() url.Values {
	query := url.Values{"fieldManager": {w.Manager}}
	if w.Force {
		query.Set("force", "true")
	}
	if w.DryRun {
		query.Set("dryRun", "All")
	}
	return query
}

// Apply sends body by server-side apply, and returns the resulting object.
func (c *Client) Apply(ctx context.Context, r *Resource, body value.Value, options WriteOptions) (value.Value, error) {
	return c.Do(ctx, Request{
		Method: http.MethodPatch, Path: r.Path(object.Meta(body, "namespace"), object.Meta(body, "name")),
		Query: options.query(), ContentType: "application/apply-patch+yaml", Body: body,
	})
}

// Merge sends a JSON merge patch for the object o, and returns the resulting object.
func (c *Client) Merge(ctx context.Context, r *Resource, o, patch value.Value, options WriteOptions) (value.Value, error) {
	return c.Do(ctx, Request{
		Method: http.MethodPatch, Path: r.Path(object.Meta(o, "namespace"), object.Meta(o, "name")),
		Query: options.query(), ContentType: "application/merge-patch+json", Body: patch,
	})
}

// CheckCreate asks whether body is valid as a new object, although its name may be taken.
func (c *Client) CheckCreate(ctx context.Context, r *Resource, body value.Value, manager string) error {
	query := WriteOptions{Manager: manager, DryRun: true}.query()
	query.Set("fieldValidation", "Strict")
	_, err := c.Do(ctx, Request{Method: http.MethodPost, Path: r.Path(object.Meta(body, "namespace"), ""), Query: query, Body: body})
	if Status(err).Reason == "AlreadyExists" {
		return nil
	}
	return err
}

// Delete deletes o, provided that it is still the very object, in the very version, that was read.
func (c *Client) Delete(ctx context.Context, r *Resource, o value.Value, dryRun bool) error {
	options := map[string]any{
		"apiVersion": "v1", "kind": "DeleteOptions", "propagationPolicy": "Background",
		"preconditions": map[string]string{"uid": object.Meta(o, "uid"), "resourceVersion": object.Meta(o, "resourceVersion")},
	}
	request := Request{Method: http.MethodDelete, Path: r.Path(object.Meta(o, "namespace"), object.Meta(o, "name"))}
	if dryRun {
		options["dryRun"] = []string{"All"}
		request.Query = url.Values{"dryRun": {"All"}}
	}
	request.Body = value.Of(options)
	_, err := c.Do(ctx, request)
	return err
}

// OpenAPI returns the OpenAPI 3 document of an apiVersion.
func (c *Client) OpenAPI(ctx context.Context, apiVersion string) (value.Value, error) {
	return c.Do(ctx, Request{Path: "/openapi/v3" + Prefix(apiVersion)})
}

// Create sends a new object, and returns the result. It fails if the name is taken.
func (c *Client) Create(ctx context.Context, r *Resource, body value.Value, manager string) (value.Value, error) {
	path := r.Path(object.Meta(body, "namespace"), "")
	return c.Do(ctx, Request{Method: http.MethodPost, Path: path, Query: WriteOptions{Manager: manager}.query(), Body: body})
}

// Update sends body in place of the version of the object that it names, and returns the result.
func (c *Client) Update(ctx context.Context, r *Resource, body value.Value, manager string) (value.Value, error) {
	path := r.Path(object.Meta(body, "namespace"), object.Meta(body, "name"))
	return c.Do(ctx, Request{Method: http.MethodPut, Path: path, Query: WriteOptions{Manager: manager}.query(), Body: body})
}

// LastState returns what o had become when it was deleted, or undefined. The server remembers that for some minutes.
func (c *Client) LastState(ctx context.Context, r *Resource, o value.Value) value.Value {
	query := url.Values{
		"watch":           {"true"},
		"timeoutSeconds":  {"1"},
		"resourceVersion": {object.Meta(o, "resourceVersion")},
		"fieldSelector":   {"metadata.name=" + object.Meta(o, "name")},
	}
	events, _ := c.Do(ctx, Request{Path: r.Path(object.Meta(o, "namespace"), ""), Query: query, isStream: true}) // then there is no telling
	for _, event := range events.Items() {
		if state := event.Get("object"); event.Get("type").Str() == "DELETED" && object.Meta(state, "uid") == object.Meta(o, "uid") {
			return state
		}
	}
	return value.Value{}
}
