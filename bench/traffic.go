package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// traffic is what one command has exchanged with the cluster.
type traffic struct {
	sample
	reads         []read
	writes, bytes int
}

// A read is a GET that can be sent again.
type read struct{ uri, accept string }

type counted struct {
	io.ReadCloser
	add func(n int)
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.add(n)
	return n, err
}

// watch runs c through a proxy, which holds each request back for latency.
func (s *stage) watch(c command, latency time.Duration) (traffic, error) {
	var mu sync.Mutex
	var seen traffic
	count := func(total *int, n int) {
		mu.Lock()
		defer mu.Unlock()
		*total += n
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Transport: s.transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(s.server)
			r.Out.Header.Del("Accept-Encoding") // bytes are counted unpacked
			time.Sleep(latency)
			if r.In.Method == http.MethodGet {
				mu.Lock()
				defer mu.Unlock()
				seen.reads = append(seen.reads, read{r.In.RequestURI, r.In.Header.Get("Accept")})
			} else {
				count(&seen.writes, 1)
			}
		},
		ModifyResponse: func(r *http.Response) error {
			r.Body = counted{r.Body, func(n int) { count(&seen.bytes, n) }}
			return nil
		},
	})
	const kubeconfig = `apiVersion: v1
kind: Config
clusters: [{name: c, cluster: {server: %q}}]
contexts: [{name: c, context: {cluster: c}}]
current-context: c
`
	c.env = append(slices.Clip(c.env), "KUBECONFIG="+filepath.Join(c.dir, "proxied"))
	err := writeAll(c.dir, map[string]string{"proxied": fmt.Sprintf(kubeconfig, proxy.URL)})
	if err == nil {
		seen.sample, err = c.run(nil)
	}
	proxy.Close()
	return seen, err
}
